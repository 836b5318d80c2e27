"""Models and taggers as folders: safetensors, JSON, the config and a card. No pickle."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import yaml
from safetensors import SafetensorError
from torch import Tensor, nn

from episodes.errors import InputError, listing
from episodes.files import StrPath, drafting
from episodes.parsing import parse_json, read_yaml
from metal import bundled
from metal.config import Config
from metal.config.recipes import load_config
from metal.encoders.loading import copy_encoder, local_folder
from metal.runtime.randomness import initialising
from metal.storage.local_paths import shareable_config
from metal.storage.migrations import migrate

FORMAT_VERSION = 2
_ENCODER = "./metal-encoder"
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


def weights_of(module: nn.Module, prefix: str) -> dict[str, Tensor]:
    """Return its weights, each in 16 bits if that loses nothing. Loading widens them again."""
    weights = module.state_dict(prefix=prefix)
    halves = {name: one.half() for name, one in weights.items() if one.is_floating_point()}
    return weights | {name: one for name, one in halves.items() if (one == weights[name]).all()}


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


def save(stored: Stored, card: str, path: StrPath) -> None:
    """Write the whole folder beside `path`, then swap it in, with the modes that it had."""
    check_destination(path, stored.kind)
    path = Path(path).resolve()
    previous = path.with_name(f".{path.name}.previous")
    with drafting(path) as draft:
        draft.mkdir(0o700 if path.exists() else 0o777)
        _write(stored, card, draft)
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


def _write(stored: Stored, card: str, folder: Path) -> None:
    weights, settings = (
        serialise(stored.tensors),
        shareable_config(stored.config).model_dump(mode="json"),
    )
    if encoder := local_folder(stored.config.words):
        revision = copy_encoder(encoder, folder / _ENCODER)
        settings["words"] |= {"encoder": _ENCODER, "revision": revision}
    checksum = hashlib.sha256(weights).hexdigest()
    manifest = {"format": FORMAT_VERSION, "kind": stored.kind, "sha256": checksum, **stored.facts}
    texts = {
        _MANIFEST: json.dumps(manifest, indent=2, ensure_ascii=False) + "\n",
        _CONFIG: yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        _CARD: card,
    }
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8", "backslashreplace")
    (folder / _WEIGHTS).write_bytes(weights)


def _keep_users_files(old: Path, new: Path) -> None:
    """Move into `new` whatever else was kept in the folder that it replaces, and delete that."""
    if old.exists():
        for entry in old.iterdir():
            if not (new / entry.name).exists() and entry != old / _ENCODER:
                entry.rename(new / entry.name)
        shutil.rmtree(old)


def serialise(tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save(plain, metadata)


def find(path: StrPath) -> Path:
    """The folder itself if it holds a model or a tagger, and otherwise the bundled one so named."""
    if str(path) in bundled.names() and not is_saved(path):
        return bundled.FOLDER / path
    return Path(path)


def is_saved(path: StrPath) -> bool:
    return Path(path, _MANIFEST).is_file()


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
    settings: Any = read_yaml(path / _CONFIG)
    try:
        migrate(facts, settings)
        if settings["words"]["encoder"] == _ENCODER:
            settings["words"]["encoder"] = str((path / _ENCODER).resolve())
        config = load_config(settings)
        module, is_own, _ = config.learner.name.partition(":")
        if is_own and Path(*module.split(".")).resolve().is_relative_to(path.resolve()):
            raise InputError(f"{path} names code within itself, {module}, which is never run")
        weights = (path / _WEIGHTS).read_bytes()
        if facts["format"] > 1 and hashlib.sha256(weights).hexdigest() != facts["sha256"]:
            raise _damaged(path, f"{_WEIGHTS} does not match its checksum")
        with initialising():
            yield Stored(kind, config, facts, safetensors.torch.load(weights))
    except (FileNotFoundError, SafetensorError, KeyError, TypeError) as error:
        raise _damaged(path, str(error)) from None
    except RuntimeError as error:
        if "loading state_dict" not in str(error):  # such as a lack of memory
            raise
        raise _damaged(path, f"its weights do not fit its {_CONFIG}") from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {' '.join(cause.split())[:200]}; restore it from a copy")


def _manifest(folder: Path) -> dict[str, Any]:
    if not is_saved(folder):
        makers = " and ".join(_MAKERS.values())
        raise InputError(
            f"{folder} is not a model or a tagger, which {makers} make; "
            f"the bundled models are {listing(bundled.names())}"
        )
    try:
        manifest: dict[str, Any] = parse_json((folder / _MANIFEST).read_text("utf-8"))
        is_newer, _ = manifest["format"] > FORMAT_VERSION, manifest["kind"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / _MANIFEST} is damaged: {error!r}") from None
    if is_newer:
        raise InputError(f"{folder} has format {manifest['format']}; upgrade MetaL to open it")
    return manifest
