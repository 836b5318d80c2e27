"""From what a network says of each word to the spans that may be likely."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import log
from typing import Any

import numpy as np

from metal.inference.arrays import means, softmax, sums, words_of
from metal.inference.scores import SpanScores

PAIR_BIAS = 3
WEIGHTS = 4
"""How many of the arguments of the decoder's step are its weights, which come first."""
_DECODER_SHARE, _FLOOR_SHARE = 0.25, 0.25


class Position(IntEnum):
    """Where a word stands in a span, whatever its type."""

    OUTSIDE = 0
    BEGIN = 1
    INSIDE = 2
    END = 3
    SINGLE = 4


@dataclass(frozen=True)
class SpanFactors:
    """The span scorer's outputs. A span's probability is a product, which each factor bounds."""

    edges: np.ndarray
    """[words, types, 3] Log-probabilities: a span starts here, ends here, goes on from before."""
    keys: np.ndarray
    """[words, 2, width] The word as a start, and as an end."""

    def probabilities(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """[spans, types]"""
        start, end, onward = np.moveaxis(self.edges, 2, 0)
        within = sums(onward, *words_of(starts + 1, ends))
        pair = (self.keys[starts, 0] * self.keys[ends - 1, 1]).sum(1, keepdims=True) + PAIR_BIAS
        return np.asarray(np.exp(start[starts] + within + end[ends - 1] - np.logaddexp(0, -pair)))

    def likely(self, lengths: Sequence[int], floor: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the starts and the ends of all spans that may be likelier than `floor`."""
        start, end, onward = np.moveaxis(self.edges, 2, 0)
        goes_on = np.ones(len(start), bool)
        goes_on[np.cumsum(lengths) - 1] = False
        starts, kinds = (start > log(floor)).nonzero()
        lasts, so_far, found = starts, start[starts, kinds], [(starts[:0], starts[:0])]
        while len(starts):
            closes = so_far + end[lasts, kinds] > log(floor)
            found.append((starts[closes], lasts[closes] + 1))
            following = (lasts + 1).clip(max=len(start) - 1)
            so_far = so_far + onward[following, kinds]
            alive = (so_far > log(floor)) & goes_on[lasts]
            starts, lasts, kinds, so_far = (x[alive] for x in (starts, following, kinds, so_far))
        starts, ends = map(np.concatenate, zip(*found, strict=True))
        return starts, ends


def span_scores(
    joint: np.ndarray,
    types: np.ndarray,
    factors: SpanFactors | None,
    lengths: Sequence[int],
    floor: float,
    overlapping: bool,
) -> SpanScores:
    """Return the spans that may be likelier than `floor`, by the decoder and any span scorer.

    `joint` is what `beam_search` gives, and `types` is [words, types], logits.
    """
    # Either of the two may lift the other's spans.
    starts, ends, chances = likely_spans(joint, floor * _FLOOR_SHARE if factors else floor)
    decoded = chances[:, None] * type_shares(types, starts, ends)
    if factors is None:
        return SpanScores.of(starts, ends, decoded, lengths)
    size, (more_starts, more_ends) = len(joint) + 1, factors.likely(lengths, floor)
    codes = np.concatenate([starts * size + ends, more_starts * size + more_ends])
    codes, rows = np.unique(codes, return_inverse=True)
    starts, ends = np.divmod(codes, size)
    scored = factors.probabilities(starts, ends)
    both = scored * (1 - _DECODER_SHARE)
    both[rows[: len(decoded)]] += _DECODER_SHARE * decoded
    # The decoder sees one layer, so where spans overlap it has no say against one.
    return SpanScores.of(starts, ends, np.maximum(both, scored) if overlapping else both, lengths)


def type_shares(logits: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """[spans, types] A span's type is judged by the mean over its words."""
    return softmax(means(logits, *words_of(starts, ends)))


def beam_search[Array](
    step: Callable[..., Sequence[Array]],
    words: Iterable[tuple[Array, Array]],
    state: Sequence[Any],
) -> Iterator[Array]:
    """Yield [sentences, previous position, position] for all first words, all second and so on.

    `step` is the decoder's. The last dimension of each part of its `state` is the sentences.
    """
    for inputs, scores in words:
        alive = np.shape(scores)[0]  # type: ignore[call-overload]
        joint, *state = step(inputs, scores, *(one[..., :alive] for one in state))
        yield joint


def likely_spans(joint: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the start, the end and the probability of each span likelier than `floor`."""
    reached = np.einsum("wab->bw", joint)
    starts = np.arange(len(joint))
    found = [(starts, starts + 1, reached[Position.SINGLE])]
    ends, still_open, previous = starts + 1, reached[Position.BEGIN], Position.BEGIN
    while (alive := still_open > floor).any():
        starts, ends, still_open = starts[alive], ends[alive], still_open[alive]
        step = joint[ends, previous]
        step = step / step.sum(1, keepdims=True).clip(min=1e-30)
        ends, previous = ends + 1, Position.INSIDE
        found.append((starts, ends, still_open * step[:, Position.END]))
        still_open = still_open * step[:, Position.INSIDE]
    starts, ends, probabilities = (np.concatenate(one) for one in zip(*found, strict=True))
    likely = probabilities > floor
    return starts[likely], ends[likely], probabilities[likely]
