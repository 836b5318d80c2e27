from random import Random

from hypothesis import given
from hypothesis import strategies as st

from episodes import Sentence, Span
from episodes.sampling.natural import NaturalSampler
from episodes.sampling.splits import stratified_folds

KINDS = ("actor", "athlete", "city", "food")
CORPUS = [
    Sentence(
        (f"w{at}", KINDS[at % 4], KINDS[at % 3]),
        (Span(1, 2, KINDS[at % 4]), Span(2, 3, KINDS[at % 3])),
    )
    for at in range(80)
]
PARENTS = {"actor": "person", "athlete": "person"}


@given(st.integers(), st.integers(1, 6), st.integers(0, 30), st.booleans())
def test_every_mention_of_a_task_type_keeps_its_label(seed, ways, size, is_open):
    episode = NaturalSampler(CORPUS, {name: [one] for name, one in PARENTS.items()})
    episode = episode.draw(Random(seed), ways, size, 5, is_open)
    assert len(episode.types) <= ways
    assert len(episode.support) <= size
    assert {one.words for one in episode.support}.isdisjoint(one.words for one in episode.query)
    for sentence in (*episode.support, *episode.query):
        meant = [word if word in episode.types else PARENTS.get(word) for word in sentence.words]
        expected = [(at, name) for at, name in enumerate(meant) if name in episode.types]
        assert [(span.start, span.label) for span in sentence.spans] == expected


def test_folds_spread_a_rare_type():
    spans = [[Span(0, 1, "rare" if at % 5 == 0 else "common")] for at in range(15)]
    folds = stratified_folds(spans, 3)
    assert sorted(row for fold in folds for row in fold) == list(range(15))
    assert [sum(row % 5 == 0 for row in fold) for fold in folds] == [1, 1, 1]
