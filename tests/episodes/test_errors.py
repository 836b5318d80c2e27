import csv
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem, t

from episodes import Event, Record, Sentence, Span
from episodes.scoring.errors import ErrorAnalysis, Kind, as_scored, matched
from episodes.scoring.report import ErrorReport
from episodes.scoring.spans import Counts, Scores, margin_of_error
from episodes.scoring.thresholds import Goal, curve
from episodes.text.duplicates import near_duplicates
from episodes.text.sentences import in_order, without_overlaps

SPANS = st.lists(
    st.builds(
        lambda start, size, label, score: Span(start, start + size, label, score),
        *(st.integers(0, 12), st.integers(1, 4), st.sampled_from("ab"), st.floats(0.011, 1)),
    ),
    max_size=7,
).map(in_order)


def test_each_kind_of_error_is_told_apart():
    gold = [Span(at, at + 3, "a") for at in range(0, 20, 4)]
    found = [
        Span(0, 3, "a"),
        Span(4, 7, "b"),
        Span(8, 10, "a"),
        Span(12, 14, "b"),
        Span(20, 21, "a"),
    ]
    analysis = ErrorAnalysis.of({7: (Record("x" * 22).with_spans(gold), found)})
    kinds = ["wrong type", "wrong edges", "wrong type and edges", "miss", "false positive"]
    assert [(one.record, one.kind) for one in analysis.errors] == [(7, one) for one in kinds]
    assert [one.correct for one in analysis.partial_matches.values()] == [1, 2, 2, 4]
    assert analysis.confusion == {("a", "a"): 2, ("a", "b"): 2, ("a", None): 1, (None, "a"): 1}


@given(SPANS, SPANS)
def test_every_span_is_matched_once_and_none_that_could_be_is_left(gold, found):
    rows = matched(gold, found)
    for side, spans in enumerate((gold, found), 1):
        assert Counter(row[side] for row in rows if row[side]) == Counter(spans)
    assert {row[1] for row in rows if row[0] is None} == set(gold) & set(found)
    misses, extra = (
        [a or b for k, a, b in rows if k is one] for one in (Kind.MISS, Kind.FALSE_POSITIVE)
    )
    assert not any(one.overlaps(other) for one in misses for other in extra)


def test_an_argument_counts_only_under_its_trigger():
    who, what = Span(0, 1, "who"), Span(4, 5, "what")
    gold = [Event(2, 3, "Buy", None, (who, what)), Event(6, 7, "Buy", None, (who,))]
    found = [
        Event(2, 3, "Buy", 1, (who, replace(what, label="who"))),
        Event(6, 7, "Sell", 1, (who,)),
    ]
    analysis = ErrorAnalysis.of({0: (Record("x" * 8).with_events(gold), found)})
    assert analysis.roles.per_type == {"what": Counts(0, 0, 1), "who": Counts(1, 3, 2)}
    assert [(one.kind, bool(one.event)) for one in analysis.errors] == [
        ("wrong type", True),
        ("wrong type", False),
    ]


@given(SPANS, SPANS, st.booleans(), st.integers(1, 99))
def test_the_curve_has_the_scores_at_each_threshold(gold, found, io, percent):
    record, found = replace(Record("x" * 16).with_spans(gold), io=io), without_overlaps(found)
    scores, kept = Scores(), [one for one in found if one.score > percent / 100]
    scores.add([(record.spans, as_scored(record, kept))])
    assert curve([(record, found)])[percent / 100] == scores.pooled


@pytest.mark.parametrize(
    ("goal", "threshold"),
    [
        ((80, None), 0.3),
        ((0.9, None), 0.1),
        ((100, None), 0.1),
        ((None, 85), 0.5),
        ((None, 95), 0.7),
    ],
)
def test_a_goal_gets_the_threshold_that_costs_least(goal, threshold):
    counts = [
        Counts(9, 30, 10),
        Counts(8, 12, 10),
        Counts(6, 7, 10),
        Counts(3, 3, 10),
        Counts(0, 0, 10),
    ]
    assert (
        Goal.of(*goal).threshold(dict(zip((0.1, 0.3, 0.5, 0.7, 0.9), counts, strict=True)))
        == threshold
    )


def test_a_users_text_stays_text_in_a_report(tmp_path):
    record = Record("=cmd() <script>x</script>").with_spans([Span(0, 4, "<b>")])
    pairs = {0: (record, [Span(7, 15, "<i>", 0.9)])}
    report = ErrorReport(ErrorAnalysis.of(pairs), curve(pairs.values()), ["<u>"])
    for name in ("errors.html", "errors.CSV"):
        report.write(tmp_path / name)
    page = (tmp_path / "errors.html").read_text("utf-8")
    assert not any(tag in page for tag in ("<script", "<b>", "<i>", "<u>"))
    assert "&lt;script&gt;" in page
    miss, _ = csv.DictReader((tmp_path / "errors.CSV").read_text("utf-8-sig").splitlines())
    assert (miss["kind"], miss["labelled_text"], miss["context"][:2]) == ("miss", "'=cmd", "'=")


def test_near_duplicates_differ_in_a_few_words_numbers_or_marks():
    texts = [
        "Dear Ann , your order 1234 has left our store today",
        "dear Bob your order 99 has left our store today !",
        "Dear Ann , our store is closed on Sundays and holidays",
        "1 cup sugar",
        "1 cup flour",
        "2 cup sugar",
    ]
    assert near_duplicates([Sentence(tuple(one.split())) for one in texts]) == [0, 0, 2, 3, 4, 3]


def test_the_margin_of_a_few_values_is_students():
    for count in (2, 5, 40, 100_000):
        values = [at % 3 for at in range(count)]
        assert margin_of_error(values) == pytest.approx(t.ppf(0.975, count - 1) * sem(values))
    assert margin_of_error([1, 2, 3]) == pytest.approx(4.303 / 3**0.5, abs=1e-3)
