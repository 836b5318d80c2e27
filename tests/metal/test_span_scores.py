"""The span scorer, and decoding from scored spans."""

import numpy as np
import pytest
import torch

from episodes import Sentence, Span
from metal.encoders.batch import Layout
from metal.inference.decoding import Decoding
from metal.inference.documents import with_repeated_names
from metal.inference.scores import SpanScores
from metal.inference.search import SpanFactors
from metal.network.labels import Labels
from metal.network.span_scorer import SpanLogits

LAYOUT = Layout((7, 1, 5), torch.device("cpu"))
ALL = [
    (a, b)
    for first, last in [(0, 7), (7, 8), (8, 13)]
    for a in range(first, last)
    for b in range(a + 1, last + 1)
]


def logits(seed):
    generator = torch.Generator().manual_seed(seed)
    shapes = [(13, 2, 3), (13, 2, 8)]
    return SpanLogits(*(torch.randn(one, generator=generator).requires_grad_() for one in shapes))


def factors(scores):
    return SpanFactors(*(one.numpy(force=True) for one in scores.factors()))


@pytest.mark.parametrize("seed", range(5))
def test_the_search_misses_no_likely_span_and_leaves_no_window(seed):
    scores = factors(logits(seed))
    best = scores.probabilities(*np.array(ALL).T).max(1)
    found = set(map(tuple, np.stack(scores.likely(LAYOUT.lengths, 0.1), 1).tolist()))
    assert (
        set() < {one for one, own in zip(ALL, best, strict=True) if own > 0.1} <= found <= set(ALL)
    )


def test_its_loss_teaches_spans_that_nest_cross_and_coincide():
    own = [Span(0, 5, "a"), Span(0, 2, "a"), Span(3, 7, "b"), Span(3, 4, "a")]
    gold = [own, [Span(0, 1, "a"), Span(0, 1, "b")], []]
    scores, labels = logits(0), Labels.of(gold, "ab", LAYOUT)
    optimiser = torch.optim.Adam([scores.edges, scores.keys], 0.1)
    for _ in range(400):
        optimiser.zero_grad()
        scores.loss(labels, LAYOUT, torch.ones(13)).backward()
        optimiser.step()
    likely = np.argwhere(factors(scores).probabilities(*np.array(ALL).T) > 0.5)
    assert {Span(*ALL[row], "ab"[kind]) for row, kind in likely} == {
        *own,
        Span(7, 8, "a"),
        Span(7, 8, "b"),
    }


@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        ([], [(0, 4, "a")]),
        ([Span(0, 3, "a"), Span(1, 2, "b")], [(0, 4, "a"), (1, 2, "b")]),
        ([Span(0, 3, "b"), Span(0, 3, "a")], [(0, 4, "a"), (0, 4, "b")]),
        ([Span(0, 2, "a"), Span(1, 3, "a")], [(0, 4, "a"), (3, 6, "a")]),
    ],
)
def test_spans_overlap_only_as_the_examples_do(examples, expected):
    places = np.array([[0, 0, 4], [0, 1, 2], [0, 3, 6]])
    scores = SpanScores(1, places, np.array([[0.9, 0.6], [0.1, 0.7], [0.8, 0.1]]))
    decoding = Decoding.of("ab", [Sentence(tuple("xyz"), tuple(examples))])
    assert decoding.decode(scores, 0.5) == [tuple(Span(*one) for one in expected)]


@pytest.mark.parametrize(
    ("text", "found", "expected"),
    [
        ("Zorvex, Zorvex, Zorvexes", [(0, 6, "org", 0.9)], [(0, 6, "org"), (8, 14, "org")]),
        ("Zorvex, Zorvex", [(0, 6, "org", 0.4)], [(0, 6, "org")]),
        (
            "Zorvex, Zorvex",
            [(0, 6, "org", 0.9), (8, 14, "who", 0.4)],
            [(0, 6, "org"), (8, 14, "org")],
        ),
        (
            "Graz, Graz Bank",
            [(0, 4, "city", 1), (6, 15, "org", 0.4)],
            [(0, 4, "city"), (6, 15, "org")],
        ),
        ("mix and mix", [(0, 3, "step", 0.9)], [(0, 3, "step")]),
        ("去杭州，在杭州住", [(1, 3, "city", 0.9)], [(1, 3, "city"), (5, 7, "city")]),
    ],
)
def test_a_confident_name_is_found_again(text, found, expected):
    spans = with_repeated_names(text, [Span(*one) for one in found], {})
    assert list(spans) == [Span(*one) for one in expected]
