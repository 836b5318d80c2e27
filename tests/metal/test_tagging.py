import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import metal
from episodes import InputError, Record, Span, limits
from episodes.text.windows import Cutting, windows

SENTENCE = "She was given paracetamol for her headache"


@settings(max_examples=40)
@given(st.text(), st.text(" \n\t😀e\u0301杭\u200d\u00ad\ud83d", max_size=6))
def test_a_mention_is_at_its_offsets_whatever_surrounds_it(tagger, before, after):
    text = f"{before}\n\n{SENTENCE}.\n\n{after}"
    [record] = tagger.tag([text])
    assert record.text == text
    assert all(text[span.start : span.end] == span.text for span in record.spans)
    assert "paracetamol" in [span.text for span in record.spans]


@pytest.mark.parametrize("ending", [" ", ". "])
def test_a_very_long_text_is_tagged_to_its_last_word(tagger, ending):
    text = ((SENTENCE + ending) * 750).strip()
    [record] = tagger.tag([text])
    assert sum("paracetamol" in span.text for span in record.spans) > 700
    assert record.spans[-1].end > len(text) - len(SENTENCE)


def test_every_record_comes_back_in_order_with_its_fields(tagger):
    rows = [{"text": "", "n": 0}, {"text": SENTENCE, "n": 1}, {"text": " \n", "n": 2}]
    tagged = tagger.tag(rows)
    assert [(record.fields["n"], bool(record.spans)) for record in tagged] == [
        (0, 0),
        (1, 1),
        (2, 0),
    ]


def test_an_endless_stream_is_tagged_as_it_comes(tagger):
    assert len(list(islice(tagger.stream(f"{SENTENCE} {n}" for n in count()), 3))) == 3


@pytest.mark.parametrize("start", ["A", "Café\t“b”\nC"])
def test_the_python_steps_of_cutting_and_encoding_do_not_grow_with_the_words(start):
    vectors, cutting = metal.load("en-small").vectors, Cutting("runs", 1000)

    def steps(words):
        events, record = [], Record(start + " and then," * (words // 3))

        def note(frame, event, _):
            if frame.f_globals["__name__"].startswith(("episodes.", "metal.")):
                events.append(event)
                return note
            return None

        sys.settrace(note)
        try:
            [window] = windows(record, cutting, labels=False)
            vectors.batch([window.sentence], cache=False)
        finally:
            sys.settrace(None)
        return len(events)

    steps(3)
    assert steps(120) == steps(12) > 0


def test_raw_text_and_words_are_tagged_alike(model):
    support = [Record("我住在杭州。").with_spans([Span(3, 5, "city")])]
    support.append(Record("她去了北京。").with_spans([Span(3, 5, "city")]))
    raw, words = model.adapt(support).tag(
        ["我住在北京。", {"tokens": ["我", "住在", "北京", "。"]}]
    )
    assert raw.spans == words.spans != ()
    assert raw.spans[0].score == pytest.approx(words.spans[0].score, abs=1e-3)
    assert words.to_json()["ner_tags"] == ["O", "O", "B-city", "O"]


def test_a_type_in_another_letter_case_is_matched(model, demo, caplog):
    caplog.set_level("INFO", "episodes")
    tagger = model.adapt(demo.pool[:16], "DRUG, Dose")
    assert tagger.types == ("DRUG", "Dose")
    assert all(tagger.support.values())
    assert "Reading the label 'drug' as the type 'DRUG'" in caplog.text
    assert "count as O: symptom" in caplog.text
    assert tagger.evaluate(demo.test).f1 > 45


def test_unlabelled_records_are_not_taken_for_empty_ones(model, tagger, demo):
    mixed = model.adapt([*demo.pool[:16], *(record.text for record in demo.test)], demo.types)
    assert mixed.tag(demo.test) == tagger.tag(demo.test)
    with pytest.raises(InputError, match="has no labels"):
        model.adapt([SENTENCE], demo.types)


def test_limits_are_refused_before_any_encoding(model, demo):
    with pytest.raises(InputError, match=f"limit of {limits.TYPES}"):
        model.adapt(types=[f"type {n}" for n in range(limits.TYPES + 1)])
    with pytest.raises(InputError, match=f"limit of {limits.SUPPORT_WORDS:,} words"):
        model.adapt(demo.pool[0] for _ in count())


def test_a_support_larger_than_the_metric_space_works(model, demo):
    tagger = model.adapt([*demo.pool, *demo.pool, *demo.pool])
    assert tagger.evaluate(demo.test).f1 > 60


@pytest.mark.parametrize("before", range(80, 100, 3))
def test_a_span_crosses_a_guessed_break_wherever_the_windows_fall(before):
    text = "It rained. " * (before // 3) + "We grew Staph. Aureus today. " + "It rained. " * 50
    at = text.index("Staph"), text.index(" today")
    cut = windows(Record(text), Cutting("runs", 96, 8), labels=False, overlap=True)
    [own] = [one for one in cut if any(one.extents[n][0] == at[0] for n in one.core)]
    assert own.extent[1] >= at[1]


def test_the_estimate_counts_a_span_that_no_tagger_can_return_as_a_miss(model):
    records = [
        Record(f"An un{word} day.").with_spans([Span(3, 5, "prefix")])
        for word in ("happy", "kind", "fair", "wise", "real")
    ]
    assert model.estimate(records).scores.f1 == model.adapt(records).evaluate(records).f1 == 0


def test_of_two_labellings_of_one_text_the_later_counts(model, tagger, demo, caplog):
    wrong = [record.with_spans([Span(0, 2, "dose")]) for record in demo.pool[:16]]
    assert model.adapt([*wrong, *demo.pool[:16]], demo.types).tag(demo.test) == tagger.tag(
        demo.test
    )
    assert "of which the later counts: 16" in caplog.text


def test_a_sentence_corrected_later_replaces_its_labels_within_a_document(model, demo):
    document = Record("It is late. Take aspirin.").with_spans([Span(6, 10, "a"), Span(12, 16, "b")])
    corrected = Record("Take aspirin.").with_spans([Span(5, 12, "c")])
    tagger = model.adapt([*demo.pool[:8], document, corrected], "a,b,c")
    assert tagger.support == {"a": 1, "b": 0, "c": 1}


def test_threads_that_adapt_at_once_get_what_each_would_alone(model, tagger, demo):
    with ThreadPoolExecutor(3) as threads:
        taggers = list(threads.map(lambda _: model.adapt(demo.pool[:16], demo.types), range(6)))
    assert all(
        torch.equal(one.extractor.predictor.head.maps, tagger.extractor.predictor.head.maps)
        for one in taggers
    )
