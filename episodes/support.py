"""What a user has labelled, as one task."""

import logging
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from episodes import limits
from episodes.errors import InputError
from episodes.matching import match_types
from episodes.ontology import Ontology, Types, entities_of
from episodes.reading import Texts, as_records
from episodes.text.events import as_list
from episodes.text.records import Record
from episodes.text.sentences import Sentence
from episodes.text.windows import Cutting, Window, windows

log = logging.getLogger(__name__)

_FEWEST_WINDOWS = 5


def read_support(labelled: Texts, events: bool = False, types: Types | None = None) -> list[Record]:
    """In a task of `events`, its `types` tell which spans are entities."""
    records, words = [], 0
    for record in as_records(
        labelled, events=events, entities=entities_of(types) if events else ()
    ):
        records.append(record)
        for window in () if record.labels is None else windows(record, labels=True):
            words += len(window.extents)
            if words > limits.SUPPORT_WORDS:
                raise InputError(
                    f"the labelled text is over the limit of {limits.SUPPORT_WORDS:,} words; "
                    "adapt on a sample of it"
                )
    return records


def as_task(
    records: Sequence[Record], types: Types | None, cutting: Cutting
) -> tuple[Ontology, list[Sentence]]:
    """Return the types, and the labelled windows."""
    unlabelled = sum(record.labels is None for record in records)
    if unlabelled and unlabelled == len(records):
        raise InputError(
            f"{records[0].source or 'the support'} has no labels; give each record its "
            '"spans" ([] if it holds nothing), or leave it out to go by the type names alone'
        )
    if unlabelled:
        log.warning('Left out of the support, since they have no "spans": %d records', unlabelled)
    found = (one.sentence for _, one in support_windows(records, cutting))
    described, sentences = match_types(list(found), types)
    return described, without_conflicts(sentences)


def support_windows(records: Sequence[Record], cutting: Cutting) -> list[tuple[Record, Window]]:
    """Return the windows of the labelled records.

    A record is cut at each sentence if one of those is labelled otherwise elsewhere, so that it can
    be left out alone. So are all of a short support, since tuning and estimates hold windows out.
    """
    labelled = [record for record in records if record.labels is not None]
    by_sentence = [list(windows(one, cutting.by_sentence, labels=True)) for one in labelled]
    disputed = {one.key for one in _contradicted([w.sentence for own in by_sentence for w in own])}
    joined = [
        own
        if len(own) == 1 or any(one.sentence.key in disputed for one in own)
        else list(windows(record, cutting, labels=True))
        for record, own in zip(labelled, by_sentence, strict=True)
    ]
    cut = joined if sum(map(len, joined)) >= _FEWEST_WINDOWS else by_sentence
    return [(record, one) for record, own in zip(labelled, cut, strict=True) for one in own]


def without_conflicts(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return the sentences, less each whose labels a later one with the same text contradicts."""
    if contradicted := _contradicted(sentences):
        log.warning(
            "Sentences that are labelled again with other spans, of which the later counts: %d, "
            "such as %.80r",
            len(contradicted),
            " ".join(contradicted[0].words),
        )
    left_out = set(map(id, contradicted))
    return [one for one in sentences if id(one) not in left_out]


def _contradicted(sentences: Sequence[Sentence]) -> list[Sentence]:
    latest = {one.key: one for one in sentences}

    def disagrees(one: Sentence, later: Sentence) -> bool:
        unchecked = one.unchecked | later.unchecked
        return one is not later and _labels(one, unchecked) != _labels(later, unchecked)

    return [one for one in sentences if disagrees(one, latest[one.key])]


def _labels(sentence: Sentence, unchecked: frozenset[str]) -> list[list[Any]]:
    """Return the labels in letters, since they decide where a text is cut into words."""
    edges = [0, *accumulate(map(len, sentence.words))]
    checked = (span for span in sentence.spans if span.label not in unchecked)
    return sorted(as_list(span.moved(lambda a, b: (edges[a], edges[b]))) for span in checked)
