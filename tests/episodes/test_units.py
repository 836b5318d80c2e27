"""Units, gaps and windows."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from episodes import Episode, Record, Span, labelled_sentences, read_episodes, write_episodes
from episodes.sampling.layouts import as_typed, with_documents, with_long_spans
from episodes.text.gaps import Gap, spaced
from episodes.text.units import normalised
from episodes.text.windows import Cutting, windows

RUNS = Cutting("runs", 12, 3)
texts = st.lists(
    st.sampled_from(["Ab", "c", "12", ". ", " ", "\n", "-\n", "\t", "ก", "杭", "\u00ad"]),
    max_size=120,
).map("".join)


def read_as(text):
    [one] = (window.sentence for window in windows(Record(text), Cutting("runs", 96), labels=False))
    return one


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("Give 6.5mg/day", "Give 6 . 5 mg / day"),
        ("Sheﬃeld and Bos-\nton", "Sheffield and Boston"),
        ("Hel\u00aden\u200d Car-\r\n ter", "Helen Carter"),
        ("North-\nEast １２", "North - East 12"),
        ("ที่กระ在PyTorch서울", "ที่ ก ร ะ 在 PyTorch 서 울"),
    ],
)
def test_units_as_the_model_reads_them(text, units):
    assert list(map(normalised, read_as(text).words)) == units.split()


@pytest.mark.parametrize(
    ("text", "encoded", "breaks"),
    [
        (
            "Ida Berg\tGraz\nKarl\tOslo",
            "Ida Berg ; Graz ; Karl ; Oslo",
            [Gap.TAB, Gap.LINE, Gap.TAB],
        ),
        ("Staff:\r\nIda    Graz", "Staff: Ida ; Graz", [Gap.LINE, Gap.TAB]),
        (
            "The prize for the year went to Ida\nBerg.",
            "The prize for the year went to Ida Berg.",
            [Gap.WRAP],
        ),
        (
            "Take the pills in the morning\n- 65mg",
            "Take the pills in the morning ; - 65mg",
            [Gap.LINE],
        ),
    ],
)
def test_gaps_tell_lists_and_tables_from_wrapped_prose(text, encoded, breaks):
    one = read_as(text)
    assert "".join(spaced(one.words, one.gaps)) == encoded
    assert [gap for gap in one.gaps if gap > Gap.NONE] == breaks


@given(st.text("ab1.  \t\n\0\x7f", min_size=1, max_size=30))
def test_gaps_do_not_depend_on_the_script_of_the_rest(text):
    plain, accented = (read_as(f"{first} {text}") for first in ("e", "é"))
    assert (plain.words[1:], plain.gaps) == (accented.words[1:], accented.gaps)


@given(texts)
def test_each_unit_is_in_the_core_of_one_window(text):
    cut = list(windows(Record(text), RUNS, labels=False, overlap=True))
    whole = windows(Record(text), Cutting("runs", 1000), labels=False)
    assert [w.extents[at] for w in cut for at in w.core] == [e for w in whole for e in w.extents]


@given(texts, st.data())
def test_labels_move_no_unit_and_no_window_cuts_a_span(text, data):
    units = [e for one in windows(Record(text), RUNS, labels=False) for e in one.extents]
    pairs = st.lists(st.sampled_from(units), min_size=2, max_size=2).map(sorted)
    drawn = data.draw(st.lists(pairs, max_size=4)) if units else []
    record = Record(text).with_spans(Span(a[0], b[1], "x") for a, b in drawn)
    cut = list(windows(record, RUNS, labels=True))
    assert [extent for one in cut for extent in one.extents] == units
    found = [
        (w.extents[s.start][0], w.extents[s.end - 1][1]) for w in cut for s in w.sentence.spans
    ]
    assert found == [(one.start, one.end) for one in record.spans]


def test_layouts_keep_each_mention_on_its_own_units(demo):
    def mentions(sentences):
        return {(one.words[s.start : s.end], s.label) for one in sentences for s in one.spans}

    random, plain = Random(0), list(labelled_sentences(demo.pool, Cutting("runs")))
    typed = [as_typed(one, random) for one in plain]
    documents, nested = with_documents(typed * 4, 0.5, random), with_long_spans(typed, random)
    assert mentions(documents) == mentions(plain)
    assert {gap for one in documents for gap in one.gaps} == set(Gap)
    assert all(len(one.gaps) == len(one.words) for one in (*documents, *nested))
    assert len(mentions(nested) - mentions(plain)) > 10 < sum(not one.is_flat for one in nested)


def test_overlaps_round_trip_through_episode_files(tmp_path):
    record = Record("Bank of Graz").with_spans([Span(0, 12, "org"), Span(8, 12, "city")])
    sentences = tuple(labelled_sentences([record]))
    write_episodes([episode := Episode(("city", "org"), sentences, sentences)], tmp_path / "e")
    assert read_episodes(tmp_path / "e") == [episode]
    assert len(sentences[0].spans) == 2


@pytest.mark.parametrize(
    ("text", "is_wrapped"),
    [
        (
            "The prize for this year was given to Ida\nBerg in Graz. Last spring the engineer Karl"
            "\nHuber moved with his whole family to Los\nAngeles.",
            True,
        ),
        ("The prize for this year was given to Ida.\n" * 5, False),
        ("wake me up at five in the morning please\n" * 5, False),
    ],
)
def test_a_wrapped_file_is_reported(parse, caplog, text, is_wrapped):
    parse("a.txt", text)
    assert ("looks hard-wrapped" in caplog.text) == is_wrapped
