"""Words that lie end to end, as NumPy arrays. Both back ends lay their batches out with these."""

from collections.abc import Sequence

import numpy as np

MARKS = 2
"""The rows that stand for an encoder's start and end marks, among the words of each sentence."""


def counting(sizes: np.ndarray) -> np.ndarray:
    """Return 0 to n - 1 for each size n, joined."""
    return np.asarray(np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes))


def sums(values: np.ndarray, rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """[runs, width] The sum of `values` over each run of `rows`, of which `sizes` has the lengths.

    It takes a step for each row of the longest run, and is far quicker than `np.add.reduceat`.
    """
    totals = np.zeros((len(sizes), values.shape[1]), np.float32)
    starts, alive, step = sizes.cumsum() - sizes, sizes.nonzero()[0], 0
    while len(alive):
        own = values[rows[starts[alive] + step]]
        totals[alive] = totals[alive] + own if step else own
        step += 1
        alive = alive[sizes[alive] > step]
    return totals


def means(values: np.ndarray, rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """As `sums`. An empty run gets zeros."""
    totals = sums(values, rows, sizes)
    totals /= sizes.clip(min=1).astype(np.float32)[:, None]
    return totals


def words_of(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return spans as the `rows` and the `sizes` that `sums` takes."""
    return np.repeat(starts, ends - starts) + counting(ends - starts), ends - starts


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(powers / powers.sum(1, keepdims=True))


def time_order(lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Return the order that a recurrent layer reads words in, its inverse, and each step's count.

    That is all first words, then all second words and so on, the longest sentence first.
    """
    own = np.array(lengths)
    rank, step = np.argsort(np.argsort(-own, kind="stable")), counting(own)
    sizes = np.bincount(step)
    places = (sizes.cumsum() - sizes)[step] + np.repeat(rank, own)
    order = np.empty_like(places)
    order[places] = np.arange(len(places))
    return order, places, sizes.tolist()


def attention_groups(
    lengths: Sequence[int], step: int
) -> tuple[list[np.ndarray], list[np.ndarray], np.ndarray]:
    """Pad each sentence, with its marks, to a multiple of `step`, and group those equally long.

    Return each group's rows, [sentences, marks + longest], where the marks follow all words; its
    mask, [sentences, 1, 1, marks + longest]; and each word's place among the rows of all groups.
    """
    sizes = np.array(lengths)
    starts, words = sizes.cumsum() - sizes, sizes.sum()
    padded = -((sizes + MARKS) // -step) * step
    rows, masks, owners = [], [], []
    for length in np.unique(padded):
        own, at = padded == length, np.arange(length) - MARKS
        masks.append(at < sizes[own, None])
        word = starts[own, None] + at
        owners.append(np.where(masks[-1] & (at >= 0), word, words))
        # Any row can pad. Were it always one, a GPU would add up its gradients in turn.
        rows.append(np.where(at >= 0, word % words, words + MARKS + at))
    places = np.argsort(np.concatenate(owners, None), kind="stable")[:words]
    return rows, [one[:, None, None] for one in masks], places
