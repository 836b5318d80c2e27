from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report, f1_score

from episodes import Scores, Sentence, Span, spans_from_tags

tag = st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"])
episode = st.lists(st.lists(st.tuples(tag, tag), min_size=1, max_size=8), min_size=1, max_size=3)


def sides(sentences):
    return [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]


@pytest.mark.filterwarnings("ignore")
@given(st.lists(episode, min_size=1, max_size=4))
def test_scores_match_seqeval(episodes):
    episodes[0].append([("B-a", "B-b")])
    scores = Scores()
    for gold, predicted in map(sides, episodes):
        scores.add(zip(map(spans_from_tags, gold), map(spans_from_tags, predicted), strict=True))
    pooled = sides([sentence for one in episodes for sentence in one])
    report = classification_report(*pooled, output_dict=True, zero_division=0)
    for name, counts in {"micro avg": scores.pooled, **scores.per_type}.items():
        expected = [100 * report[name][key] for key in ("precision", "recall", "f1-score")]
        assert [counts.precision, counts.recall, counts.f1] == pytest.approx(expected)
    each = [100 * f1_score(*sides(one), zero_division=0) for one in episodes]
    assert scores.episode_mean_f1 == pytest.approx(sum(each) / len(each))


@pytest.mark.parametrize(("io", "f1"), [(True, 100), (False, 0)])
def test_adjacent_predictions_merge_only_against_io_gold(io, f1):
    scores = Scores()
    scores.add_sentences(
        [Sentence(("a", "b"), (Span(0, 2, "x"),), io)], [[Span(0, 1, "x"), Span(1, 2, "x")]]
    )
    assert scores.f1 == f1


def test_the_interval_covers_the_true_score_95_times_in_100():
    random, covered = Random(0), 0
    for _ in range(400):
        scores = Scores()
        for _ in range(60):
            # Episodes differ in size and in difficulty; the true F1 is 60.
            skill, size = random.choice([0.4, 0.8]), random.randint(1, 6)
            gold = [Span(at, at + 1, "a") for at in range(size)]
            guess = [Span(at, at + 1, "ab"[random.random() > skill]) for at in range(size)]
            scores.add([(gold, guess)])
        low, high = scores.f1_interval
        covered += low <= 60 <= high
    assert 0.91 < covered / 400 < 0.98


def test_two_right_answers_are_not_certainty():
    scores = Scores()
    for _ in range(2):
        scores.add([([Span(0, 1, "a")], [Span(0, 1, "a")])])
    assert scores.f1_interval == pytest.approx((51.01, 100), abs=0.01)


def test_calibration_error_weighs_each_bin_by_its_spans():
    scores = Scores()
    guesses = [Span(at, at + 1, "a", score) for at, score in enumerate([0.92, 0.98, 0.45, 1.0])]
    scores.add([([Span(0, 1, "a"), Span(2, 3, "a"), Span(3, 4, "a")], guesses)])
    assert scores.calibration_error == pytest.approx(100 * ((2.9 - 2) + (1 - 0.45)) / 4)
