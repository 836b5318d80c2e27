"""Windows of pieces through a transformer. Each gives [pieces of all windows, width]."""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

UNPADDED = "metal_unpadded"
# Not cuDNN's, which is compiled anew for each shape of batch.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
Windows = Sequence[Sequence[int]]


def padded_pass(model: Any, windows: Windows, layers: Sequence[int], padding: int) -> Tensor:
    lengths = torch.tensor(list(map(len, windows)))
    real = torch.arange(int(lengths.max())) < lengths[:, None]
    ids = torch.full(real.shape, padding).masked_scatter_(real, _joined(windows))
    # Found on the CPU, so that a GPU need not be waited for.
    places = real.flatten().nonzero()[:, 0].to(model.device)
    ids, mask = ids.to(model.device), real.long().to(model.device)
    with sdpa_kernel(ATTENTION):
        states = model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
    return torch.cat([states[layer].flatten(0, 1)[places] for layer in layers], 1)


def unpadded_pass(model: Any, windows: Windows, layers: Sequence[int]) -> Tensor:
    """For the attention below. The windows lie end to end, in order of length."""
    lengths = list(map(len, windows))
    runs = runs_of(lengths)
    ids, places = _joined(windows)[None], _joined(list(map(range, lengths)))[None]
    places += getattr(model.embeddings, "padding_idx", -1) + 1  # where a RoBERTa counts from
    output = model(ids, None, torch.zeros_like(ids), places, output_hidden_states=True, runs=runs)
    return torch.cat([output.hidden_states[layer][0] for layer in layers], 1)


def runs_of(lengths: Sequence[int]) -> list[tuple[int, int]]:
    """Return the size and the length of each run of equally long windows."""
    return [(len(list(group)), length) for length, group in groupby(lengths)]


def attend_within_windows(
    _: Any, *tensors: Tensor, runs: Sequence[tuple[int, int]], scaling: float, **__: Any
) -> tuple[Tensor, None]:
    """`tensors` start with the queries, keys and values, each [1, heads, pieces, width]."""
    sizes = [count * length for count, length in runs]
    parts = zip(*(one[0].split(sizes, 1) for one in tensors[:3]), strict=True)
    outputs = []
    for run, own in zip(runs, parts, strict=True):
        query, key, value = (one.unflatten(1, run).transpose(0, 1) for one in own)
        attended = functional.scaled_dot_product_attention(query, key, value, scale=scaling)
        outputs.append(attended.transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs)[None], None


def _joined(windows: Windows) -> Tensor:
    return torch.from_numpy(np.fromiter(chain.from_iterable(windows), np.int64))
