"""Opening a saved folder of either kind."""

from typing import TypeVar

import torch

from episodes.errors import InputError
from episodes.files import StrPath
from metal import storage
from metal.devices import resolve_device
from metal.model import Model
from metal.tagger import Tagger

Kind = TypeVar("Kind", Model, Tagger)


def load(path: StrPath, device: str = "auto") -> Model | Tagger:
    stored, where = storage.load(path), resolve_device(device)
    try:
        # Building a network draws random weights, which must not move the caller's generator.
        with torch.random.fork_rng(devices=[]):
            return (Tagger if stored.kind == "tagger" else Model).restore(stored, where)
    except (KeyError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} is damaged: its files do not fit each other ({cause})") from None


def load_as(kind: type[Kind], path: StrPath, device: str) -> Kind:
    loaded = load(path, device)
    if isinstance(loaded, kind):
        return loaded
    if kind is Tagger:
        raise InputError(
            f"{path} is a model, which knows no task; make a tagger with `metal adapt`"
        )
    raise InputError(f"{path} is a tagger; this needs a model, as `metal train` writes")
