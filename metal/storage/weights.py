"""The weights and the config in the folder of a model or a tagger. Nothing is pickled."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import yaml
from safetensors import SafetensorError
from torch import Tensor, nn

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.parsing import read_yaml
from metal.config import Config
from metal.config.recipes import load_config
from metal.encoders.loading import copy_encoder, local_folder
from metal.runtime.randomness import initialising
from metal.storage import folders
from metal.storage.folders import ENCODER, WEIGHTS, damaged, under
from metal.storage.history import History
from metal.storage.local_paths import shareable_config
from metal.storage.migrations import migrate

_CONFIG = "config.yaml"


@dataclass(frozen=True)
class Stored:
    kind: str
    """ "model" or "tagger"."""
    config: Config
    facts: Mapping[str, Any]
    tensors: Mapping[str, Tensor]

    def part(self, prefix: str) -> dict[str, Tensor]:
        return under(prefix, self.tensors)


def weights_of(module: nn.Module, prefix: str) -> dict[str, Tensor]:
    """Return its weights, each in 16 bits if that loses nothing. Loading widens them again."""
    weights = module.state_dict(prefix=prefix)
    halves = {name: one.half() for name, one in weights.items() if one.is_floating_point()}
    return weights | {name: one for name, one in halves.items() if (one == weights[name]).all()}


def save(stored: Stored, card: str, path: StrPath) -> None:
    weights = serialise(stored.tensors)
    settings = shareable_config(stored.config).model_dump(mode="json")
    with folders.replacing(path, stored.kind) as folder:
        if encoder := local_folder(stored.config.words):
            revision = copy_encoder(encoder, folder / ENCODER)
            settings["words"] |= {"encoder": ENCODER, "revision": revision}
        facts = {"sha256": hashlib.sha256(weights).hexdigest(), **stored.facts}
        folders.describe(folder, stored.kind, facts, card)
        text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
        (folder / _CONFIG).write_text(text, "utf-8", "backslashreplace")
        (folder / WEIGHTS).write_bytes(weights)


def serialise(tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save(plain, metadata)


@contextmanager
def opening(path: StrPath, kind: str) -> Iterator[Stored]:
    """Whatever fails to fit together within the block is reported as damage to the folder."""
    path = folders.find(path)
    facts = folders.manifest(path, kind)
    settings: Any = read_yaml(path / _CONFIG)
    try:
        migrate(facts, settings)
        if settings["words"]["encoder"] == ENCODER:
            settings["words"]["encoder"] = str((path / ENCODER).resolve())
        config = load_config(settings)
        module, is_own, _ = config.learner.name.partition(":")
        if is_own and Path(*module.split(".")).resolve().is_relative_to(path.resolve()):
            raise InputError(f"{path} names code within itself, {module}, which is never run")
        weights = (path / WEIGHTS).read_bytes()
        if facts["format"] > 1 and hashlib.sha256(weights).hexdigest() != facts["sha256"]:
            raise damaged(path, f"{WEIGHTS} does not match its checksum")
        with initialising():
            yield Stored(kind, config, facts, safetensors.torch.load(weights))
    except (FileNotFoundError, SafetensorError, KeyError, TypeError) as error:
        raise damaged(path, str(error)) from None
    except RuntimeError as error:
        if "loading state_dict" not in str(error):  # such as a lack of memory
            raise
        raise damaged(path, f"its weights do not fit its {_CONFIG}") from None


def tensors_of(history: History) -> dict[str, Tensor]:
    return {name: torch.tensor(one) for name, one in history.arrays().items()}
