"""All that a run needs to go on as if it had never stopped, in one atomic file."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from xxhash import xxh3_128

from episodes.errors import InputError, listing
from episodes.files import replacing
from metal.config import Config
from metal.storage.folders import FORMAT_VERSION, under
from metal.storage.weights import serialise
from metal.training.processes import ProcessGroup

# These change nothing that is learned, so a resumed run may set them anew.
_FREE_SETTINGS: Any = {"wandb": True, "train": {"checkpoint_every"}}


@dataclass
class Run:
    """Randomness is no part of it: each step seeds itself from its own number."""

    config: Config
    data_digest: str
    weights: nn.Module
    optimiser: torch.optim.Optimizer
    processes: ProcessGroup
    step: int = 0
    best_step: int = 0
    best_f1: float | None = None
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    wandb_id: str | None = None
    finished: list[tuple[int, float | None]] = field(default_factory=list)
    """The step that was kept, and its dev F1, for each stage that is over."""

    def finish_stage(self) -> None:
        self.weights.zero_grad()
        self.weights.load_state_dict(self.best_weights or self.weights.state_dict())
        self.finished.append((self.best_step or self.step, self.best_f1))
        self.step, self.best_step, self.best_f1, self.best_weights = 0, 0, None, {}

    def save(self, path: Path) -> None:
        tensors = self.weights.state_dict(prefix="now.")
        tensors |= {f"best.{name}": tensor for name, tensor in self.best_weights.items()}
        for number, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{number}.{name}": tensor for name, tensor in state.items()}
        names = ("step", "best_step", "best_f1", "wandb_id", "finished")
        progress = {name: getattr(self, name) for name in names}
        facts = {"identity": identity(self.config, self.data_digest), "progress": progress}
        with replacing(path) as file:
            file.write(serialise(tensors, {"run": json.dumps(facts), "sum": _checksum(tensors)}))

    def restore(self, path: Path) -> None:
        facts, tensors = _read(path)
        self.weights.load_state_dict(under("now.", tensors))
        self.best_weights = under("best.", tensors)
        states: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in under("optimiser.", tensors).items():
            number, name = key.split(".")
            states[int(number)][name] = tensor
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": states})
        for name, value in facts["progress"].items():
            setattr(self, name, value)


def identity(config: Config, data_digest: str) -> dict[str, Any]:
    settings = config.model_dump(mode="json", exclude=_FREE_SETTINGS)
    return {**settings, "the format": FORMAT_VERSION, "the corpora's content": data_digest}


def check_same_run(path: Path, config: Config, data_digest: str) -> None:
    saved = _read(path)[0]["identity"]
    if changed := [
        key for key, value in identity(config, data_digest).items() if saved.get(key) != value
    ]:
        raise InputError(
            f"cannot resume, since {path} differs in {listing(changed)}; "
            "repeat the first command with --resume, or delete that file to start again"
        )


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
            if _checksum(tensors) != file.metadata()["sum"]:
                raise ValueError("it does not match its checksum")
            return json.loads(file.metadata()["run"]), tensors
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}); delete it to start again") from None


def _checksum(tensors: dict[str, Tensor]) -> str:
    digest = xxh3_128()
    for name in sorted(tensors):
        digest.update(tensors[name].detach().cpu().reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
