"""Models and taggers as folders: safetensors, JSON, the config and a card. No pickle."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import yaml
from safetensors import SafetensorError
from torch import Tensor

from episodes.errors import InputError, listing
from episodes.files import StrPath, draft_of
from metal import bundled
from metal.config import Config
from metal.recipes import load_config

FORMAT_VERSION = 1
_MANIFEST, _WEIGHTS = "metal.json", "weights.safetensors"
_CONFIG, _CARD = "config.yaml", "README.md"
_MAKERS = {"model": "`metal train`", "tagger": "`metal adapt`"}


@dataclass(frozen=True)
class Stored:
    kind: str
    """ "model" or "tagger"."""
    config: Config
    facts: Mapping[str, Any]
    tensors: Mapping[str, Tensor]

    def part(self, prefix: str) -> dict[str, Tensor]:
        return under(prefix, self.tensors)


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose names start with `prefix`, without it."""
    return {
        name.removeprefix(prefix): one for name, one in tensors.items() if name.startswith(prefix)
    }


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def check_destination(path: StrPath, kind: str) -> None:
    """Refuse, before any work is done, a place where saving would fail or destroy something."""
    path = Path(path)
    if not path.exists():
        parent = next(parent for parent in path.absolute().parents if parent.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(
                f"cannot write {path}: {parent} is not a folder that can be written to"
            )
    elif (path / _MANIFEST).is_file():
        if (found := kind_of(path)) != kind:
            raise InputError(f"{path} holds a {found}, which a {kind} must not replace")
    elif not path.is_dir() or any(path.iterdir()):
        raise InputError(f"{path} exists and is not a {kind}; choose another place to save")


def save(stored: Stored, card: str, path: StrPath) -> None:
    """Write the whole folder beside `path`, then swap it in."""
    check_destination(path, stored.kind)
    path = Path(path).resolve()
    draft, old = draft_of(path), draft_of(path)
    manifest = {"format": FORMAT_VERSION, "kind": stored.kind, **stored.facts}
    settings = stored.config.model_dump(mode="json")
    texts = {
        _MANIFEST: json.dumps(manifest, indent=2, ensure_ascii=False) + "\n",
        _CONFIG: yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        _CARD: card,
    }
    try:
        draft.mkdir()
        for name, text in texts.items():
            (draft / name).write_text(text, "utf-8")
        (draft / _WEIGHTS).write_bytes(serialise(stored.tensors))
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if old.exists():
        for entry in old.iterdir():
            if not (path / entry.name).exists():
                entry.rename(path / entry.name)  # the user's own files stay
        shutil.rmtree(old)


def serialise(tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save(plain, metadata)


def find(path: StrPath) -> Path:
    """The folder itself if it holds a model or a tagger, and otherwise the bundled one so named."""
    if str(path) in bundled.names() and not Path(path, _MANIFEST).is_file():
        return bundled.FOLDER / path
    return Path(path)


def kind_of(path: StrPath) -> str:
    return str(_manifest(Path(path))["kind"])


@contextmanager
def opening(path: StrPath, kind: str) -> Iterator[Stored]:
    """Whatever fails to fit together within the block is reported as damage to the folder."""
    path = Path(path)
    facts = _manifest(path)
    if facts["kind"] != kind:
        raise InputError(
            f"{path} is a {facts['kind']}, but this needs a {kind}, as {_MAKERS[kind]} makes"
        )
    config = load_config(path / _CONFIG)
    try:
        tensors = safetensors.torch.load((path / _WEIGHTS).read_bytes())
        # Building a network draws random weights, which must not move the caller's generator.
        with torch.random.fork_rng(devices=[]):
            yield Stored(kind, config, facts, tensors)
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged: {' '.join(str(error).split())[:200]}") from None


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / _MANIFEST).is_file():
        makers = " and ".join(_MAKERS.values())
        raise InputError(
            f"{folder} is not a model or a tagger, which {makers} make; "
            f"the bundled models are {listing(bundled.names())}"
        )
    try:
        manifest: dict[str, Any] = json.loads((folder / _MANIFEST).read_bytes())
        is_newer, _ = manifest["format"] > FORMAT_VERSION, manifest["kind"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / _MANIFEST} is damaged: {error!r}") from None
    if is_newer:
        raise InputError(f"{folder} has format {manifest['format']}; upgrade MetaL to open it")
    return manifest
