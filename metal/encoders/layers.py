"""An encoder's top layers, rebuilt to read words where they were pretrained on pieces.

They can then start from cached word vectors, and have fewer rows to compute. Each sentence gets two
more rows in the place of the encoder's start and end marks, on which idle attention heads rest.
"""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import sdpa_kernel
from torch.utils.weak import WeakIdKeyDictionary

from metal.encoders.integers import has_integers, to_integers
from metal.encoders.passes import ATTENTION
from metal.encoders.pruning import FeedForward, prune
from metal.inference.arrays import attention_groups

_MAPS = 4
BERT_FAMILY = ("bert", "roberta", "xlm-roberta")
_LENGTH_STEP = {"cpu": 16}
_LENGTH_STEP_ON_A_GPU = 128

Update = tuple[Tensor, Tensor]
"""A low-rank change to a linear layer (Hu et al. 2022): [rank, inputs] and [outputs, rank]."""


def linear_shapes(width: int) -> list[tuple[int, int]]:
    """Return the inputs and the outputs of each of a layer's linear maps."""
    return [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)]


@dataclass(frozen=True)
class AttentionGroups:
    """Sentences of about the same length, padded. Only attention needs them so."""

    rows: list[Tensor]  # [sentences, marks + longest] for each group; the marks follow all words
    masks: list[Tensor]  # [sentences, 1, 1, marks + longest], true for what is no padding
    places: Tensor  # [words], each word's place among the rows of all groups

    @classmethod
    def of(cls, lengths: Sequence[int], device: torch.device) -> Self:
        step = _LENGTH_STEP.get(device.type, _LENGTH_STEP_ON_A_GPU)
        rows, masks, places = attention_groups(lengths, step)
        return cls(
            [torch.from_numpy(one).to(device) for one in rows],
            [torch.from_numpy(one).to(device) for one in masks],
            torch.from_numpy(places).to(device),
        )

    def attend(self, projected: Tensor, heads: int) -> Tensor:
        """[words, width] from the queries, keys and values of the words and the marks."""
        padded = projected.index_select(0, torch.cat([one.flatten() for one in self.rows]))
        parts, outputs = padded.split([one.numel() for one in self.rows]), []
        with sdpa_kernel(ATTENTION):
            for part, rows, mask in zip(parts, self.rows, self.masks, strict=True):
                query, key, value = part.view(*rows.shape, 3, heads, -1).transpose(1, 3).unbind(2)
                attended = functional.scaled_dot_product_attention(query, key, value, mask)
                outputs.append(attended.transpose(1, 2).reshape(rows.numel(), -1))
        return torch.cat(outputs).index_select(0, self.places)


class Layer(nn.Module):
    """One frozen layer of a BERT."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        attention, output = layer.attention.self, layer.attention.output
        joined = attention.query
        for name in ("weight", "bias"):
            parts = [getattr(one, name) for one in (joined, attention.key, attention.value)]
            setattr(joined, name, nn.Parameter(torch.cat(parts).detach()))
        linears = [joined, output.dense, layer.intermediate.dense, layer.output.dense]
        self.linears, self.heads = nn.ModuleList(linears), attention.num_attention_heads
        self.norms = nn.ModuleList([output.LayerNorm, layer.output.LayerNorm])
        self.activation = layer.intermediate.intermediate_act_fn
        self.requires_grad_(False)

    def forward(
        self, states: Tensor, marks: Tensor, groups: AttentionGroups, updates: Sequence[Update]
    ) -> Tensor:
        def linear(at: int, inputs: Tensor) -> Tensor:
            outputs: Tensor = self.linears[at](inputs)
            if not updates:
                return outputs
            down, up = (factor.to(inputs.dtype) for factor in updates[at])
            return outputs.addmm_(inputs @ down.T, up.T)

        attended = groups.attend(linear(0, torch.cat([states, marks.to(states)])), self.heads)
        states = self.norms[0](linear(1, attended).add_(states))
        widened = self.activation(linear(2, states))
        return cast(Tensor, self.norms[1](linear(3, widened).add_(states)))


class PretrainedLayers:
    """The layers above the frozen word vectors. A network holds only its changes to them."""

    def __init__(self, layers: Iterable[Layer], marks: Tensor, sample: Tensor) -> None:
        """`sample` is [words, width], a text's vectors below the first layer, and `marks` is
        [layers, marks, width], what each layer gets for the marks around it."""
        self.layers, self.marks, self.sample = nn.ModuleList(layers), marks, sample
        self._merged = WeakIdKeyDictionary()

    def read(
        self, states: Tensor, marks: Tensor, lengths: Sequence[int], updates: Sequence[Update] = ()
    ) -> Tensor:
        """[words, width] `updates` has one for each linear map of each layer, or none."""
        groups, states = self.grouped(lengths, states.device), states.to(self.marks.dtype)
        for at, (layer, own) in enumerate(zip(self.layers, marks, strict=True)):
            states = layer(states, own, groups, updates[_MAPS * at : _MAPS * (at + 1)])
        return states

    def grouped(self, lengths: Sequence[int], device: torch.device) -> AttentionGroups:
        return AttentionGroups.of(lengths, device)

    @cached_property
    def halved(self) -> PretrainedLayers:
        return self._copy(torch.bfloat16)

    def feed_forwards(self) -> list[FeedForward]:
        layers: Any = self.layers
        return [(one.linears[2], one.linears[3]) for one in layers]

    def merged(self, updates: Sequence[Update]) -> PretrainedLayers:
        """Return `quickened` layers, kept as long as the updates, which must no longer change."""
        if (merged := self._merged.get(updates[0][1])) is None:
            merged = self._merged[updates[0][1]] = self.quickened(updates)
        return cast(PretrainedLayers, merged)

    def quickened(
        self, updates: Iterable[Update], moments: Sequence[Tensor] = ()
    ) -> PretrainedLayers:
        """Return layers with the updates in their weights: of 8 bits, or 16 on a GPU.

        With the `moments` of their `feed_forwards`, they are pruned.
        """
        own = self._copy(torch.float16 if self.marks.is_cuda else torch.float32)
        linears = (one for one in own.layers.modules() if isinstance(one, nn.Linear))
        for linear, (down, up) in zip(linears, updates, strict=True):
            linear.weight.add_(up @ down)
        prune(own.feed_forwards(), moments)
        if has_integers(self.marks.device):
            to_integers(own.layers, lambda: own.read(self.sample, self.marks, [len(self.sample)]))
        return own

    def _copy(self, dtype: torch.dtype) -> PretrainedLayers:
        layers: Any = copy.deepcopy(self.layers).to(dtype)
        return PretrainedLayers(layers, self.marks.to(dtype), self.sample)
