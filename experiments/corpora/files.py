"""Downloading the sources, and writing the converted files."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pooch

import metal
from episodes.files import writing


def download(repository: str, commit: str, path: str) -> Path:
    url = f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"
    return Path(pooch.retrieve(url, known_hash=None))


def write_records(records: Iterable[metal.Record], path: Path) -> None:
    # Without tokens, MetaL finds the words itself, as it does in a user's text.
    metal.write((replace(one, extents=None) for one in records), path)


def write_json(value: object, path: Path) -> None:
    with writing(path) as file:
        json.dump(value, file, indent=1)


def nltk_corpus(name: str, package: str | None = None) -> Any:
    try:
        import nltk  # type: ignore[import-not-found]
    except ModuleNotFoundError:
        raise SystemExit(f"{name} needs NLTK: pip install nltk") from None
    nltk.download(package or name, raise_on_error=True)
    return getattr(nltk.corpus, name)
