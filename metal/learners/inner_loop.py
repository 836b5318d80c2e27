"""Gradient steps on a list of weights, behind learn2learn's protocol: `clone`, then `adapt`."""

import importlib
import importlib.util
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from types import ModuleType
from typing import Protocol, Self

import torch
from torch import Tensor, nn

from episodes.errors import InputError

INSTALL_LEARN2LEARN = (
    "pip install --no-deps --config-settings=--build-option=build_ext learn2learn==0.2.0"
)


class InnerLoop(Protocol):
    def clone(self) -> Self: ...
    def adapt(self, loss: Tensor) -> None: ...
    def parameters(self) -> Iterable[Tensor]: ...


class BuiltIn:
    def __init__(
        self, weights: Sequence[Tensor], rates: Sequence[Tensor | float], first_order: bool
    ) -> None:
        self.weights, self.rates, self.first_order = weights, rates, first_order

    def clone(self) -> Self:
        return type(self)(self.weights, self.rates, self.first_order)

    def adapt(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.weights, create_graph=not self.first_order)
        steps = zip(self.weights, self.rates, gradients, strict=True)
        self.weights = [weight - rate * gradient for weight, rate, gradient in steps]

    def parameters(self) -> Iterable[Tensor]:
        return self.weights


def inner_loop(
    engine: str, weights: Sequence[Tensor], rates: Sequence[Tensor | float], first_order: bool
) -> InnerLoop:
    if engine == "builtin":
        return BuiltIn(weights, rates, first_order)
    maml, meta_sgd = learn2learn_modules()
    module = nn.ParameterList(weights)
    loop: InnerLoop = (
        maml.MAML(module, lr=rates[0], first_order=first_order)
        if engine == "learn2learn"
        else meta_sgd.MetaSGD(module, lrs=rates, first_order=first_order)
    )
    return loop


@cache
def learn2learn_modules() -> tuple[ModuleType, ModuleType]:
    """Its MAML and Meta-SGD, without running the `__init__` files that need gym and torchvision."""
    before = set(sys.modules)
    try:
        for package in ("learn2learn", "learn2learn.algorithms"):
            if (spec := importlib.util.find_spec(package)) is None:
                raise InputError(f"learn2learn is not installed; run: {INSTALL_LEARN2LEARN}")
            sys.modules.setdefault(package, importlib.util.module_from_spec(spec))
        return (
            importlib.import_module("learn2learn.algorithms.maml"),
            importlib.import_module("learn2learn.algorithms.meta_sgd"),
        )
    finally:
        for name in set(sys.modules) - before:
            if name.partition(".")[0] == "learn2learn":
                del sys.modules[name]
