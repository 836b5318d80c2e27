"""A batch's gold spans as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from episodes.text.sentences import Span
from metal.encoders.batch import Layout
from metal.inference.search import Position


@dataclass(frozen=True)
class Labels:
    positions: Tensor  # [words], in the outermost spans
    types: Tensor  # [words], of the outermost spans, and -1 outside them
    spans: Tensor  # [spans, 3]: start and end among all words, and type
    edges: Tensor  # [words, types, 4]: a span starts, ends, is here, goes on from the word before

    @classmethod
    def of(cls, spans: Sequence[Sequence[Span]], types: Sequence[str], layout: Layout) -> Self:
        number = {name: at for at, name in enumerate(types)}
        rows = [
            (offset + span.start, offset + span.end, number[span.label])
            for offset, in_sentence in zip(layout.starts.tolist(), spans, strict=True)
            for span in in_sentence
        ]
        positions = np.zeros(sum(layout.lengths), np.int64)
        word_types = np.full_like(positions, -1)
        edges = np.zeros((len(positions), len(types), 4), np.float32)
        for start, end, kind in sorted(rows, key=lambda row: row[0] - row[1]):
            edges[start, kind, 0] = edges[end - 1, kind, 1] = 1
            edges[start:end, kind, 2] = edges[start + 1 : end, kind, 3] = 1
            if positions[start:end].any():
                continue
            word_types[start:end] = kind
            positions[start:end] = Position.INSIDE
            positions[end - 1] = Position.END
            positions[start] = Position.BEGIN if end - start > 1 else Position.SINGLE
        arrays = (positions, word_types, np.array(rows, np.int64).reshape(-1, 3), edges)
        return cls(*(torch.from_numpy(array).to(layout.device) for array in arrays))
