"""The folders of models and taggers: where they are, what they hold, and swapping one in."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from episodes.errors import InputError, listing
from episodes.files import StrPath, drafting
from episodes.formats.arrow import HUB_PREFIX
from episodes.parsing import parse_json
from metal import bundled
from metal.storage.fetching import MANIFEST, from_archive, from_hub

FORMAT_VERSION = 2
ENCODER, WEIGHTS, PACKED = "./metal-encoder", "weights.safetensors", "packed tagger"
_MAKERS = {"model": "`metal train`", "tagger": "`metal adapt`", PACKED: "`metal pack`"}


def under[Value](prefix: str, named: Mapping[str, Value]) -> dict[str, Value]:
    """Return those whose names start with `prefix`, without it."""
    return {
        name.removeprefix(prefix): one for name, one in named.items() if name.startswith(prefix)
    }


def prefixed[Value](prefix: str, named: Mapping[str, Value]) -> dict[str, Value]:
    return {prefix + name: one for name, one in named.items()}


def checksum(path: Path) -> str:
    """That of a packed tagger's files, which SHA-256 would be slow to open."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def check_destination(path: StrPath, kind: str) -> None:
    """Refuse, before any work is done, a place where saving would fail or destroy something."""
    path = Path(path)
    if not path.exists():
        parent = next(parent for parent in path.absolute().parents if parent.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(
                f"cannot write {path}: {parent} is not a folder that can be written to"
            )
    elif is_saved(path):
        if (found := kind_of(path)) != kind:
            raise InputError(f"{path} holds a {found}, which a {kind} must not replace")
    elif not path.is_dir() or any(path.iterdir()):
        raise InputError(f"{path} exists and is not a {kind}; choose another place to save")


@contextmanager
def replacing(path: StrPath, kind: str) -> Iterator[Path]:
    """Yield an empty folder beside `path`, and then swap it in, with the modes that `path` had."""
    check_destination(path, kind)
    path = Path(path).resolve()
    previous = path.with_name(f".{path.name}.previous")
    with drafting(path) as draft:
        draft.mkdir(0o700 if path.exists() else 0o777)
        yield draft
        if previous.exists() and not path.exists():  # a run was killed during its swap
            previous.rename(path)
        _keep_users_files(previous, path)
        if path.exists():
            for entry in (*draft.iterdir(), draft):
                if (old := path / entry.relative_to(draft)).exists():
                    shutil.copymode(old, entry)
            path.rename(previous)
        draft.rename(path)
    _keep_users_files(previous, path)


def describe(folder: Path, kind: str, facts: Mapping[str, Any], card: str) -> None:
    """Write the manifest and the card."""
    whole = {"format": FORMAT_VERSION, "kind": kind, **facts}
    texts = {MANIFEST: json.dumps(whole, indent=2, ensure_ascii=False) + "\n", "README.md": card}
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8", "backslashreplace")


def _keep_users_files(old: Path, new: Path) -> None:
    """Move into `new` whatever else was kept in the folder that it replaces, and delete that."""
    if old.exists():
        own = {Path(ENCODER).name, *(manifest(old).get("files", ()) if is_saved(old) else ())}
        for entry in old.iterdir():
            if not (new / entry.name).exists() and entry.name not in own:
                entry.rename(new / entry.name)
        shutil.rmtree(old)


def find(path: StrPath) -> Path:
    """Return the folder of this path, `.zip`, bundled name or "hf:OWNER/NAME"."""
    if str(path).startswith(HUB_PREFIX):
        return from_hub(str(path).removeprefix(HUB_PREFIX))
    if str(path) in bundled.names() and not is_saved(path):
        return bundled.FOLDER / path
    return from_archive(Path(path)) if Path(path).is_file() else Path(path)


def lasting(path: StrPath) -> str:
    """Return a name by which another process finds it, from any working folder."""
    if str(path).startswith(HUB_PREFIX):
        return str(path)
    is_archive = Path(path).is_file() and str(path) not in bundled.names()
    return str((Path(path) if is_archive else find(path)).resolve())


def is_saved(path: StrPath) -> bool:
    return Path(path, MANIFEST).is_file()


def is_packed(path: StrPath) -> bool:
    return kind_of(find(path)) == PACKED


def kind_of(folder: StrPath) -> str:
    return str(manifest(Path(folder))["kind"])


def damaged(path: StrPath, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {' '.join(cause.split())[:200]}; restore it from a copy")


def manifest(folder: Path, kind: str | None = None) -> dict[str, Any]:
    """Refuse any folder but one of this `kind`, if there is one."""
    if not is_saved(folder):
        raise InputError(
            f"{folder} is not a model or a tagger, which `metal train` and `metal adapt` make; "
            f"the bundled models are {listing(bundled.names())}, and the hub's are hf:OWNER/NAME"
        )
    try:
        facts: dict[str, Any] = parse_json((folder / MANIFEST).read_text("utf-8"))
        is_newer, found = facts["format"] > FORMAT_VERSION, facts["kind"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error!r}") from None
    if is_newer:
        raise InputError(f"{folder} has format {facts['format']}; upgrade MetaL to open it")
    if kind and found != kind:
        raise InputError(
            f"{folder} is a {found}, but this needs a {kind}, as {_MAKERS[kind]} makes"
        )
    return facts
