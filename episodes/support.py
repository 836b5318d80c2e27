"""What a user has labelled, as one task."""

import logging
from collections.abc import Sequence

from episodes import limits
from episodes.errors import InputError
from episodes.matching import match_types
from episodes.ontology import Ontology, Types
from episodes.reading import Texts, as_records
from episodes.records import Record
from episodes.segmentation import labelled_sentences
from episodes.sentences import Sentence

log = logging.getLogger(__name__)


def read_support(labelled: Texts, events: bool = False) -> list[Record]:
    records, words = [], 0
    for record in as_records(labelled, events=events):
        records.append(record)
        for sentence in labelled_sentences([record]):
            words += len(sentence.words)
            if words > limits.SUPPORT_WORDS:
                raise InputError(
                    f"the labelled text is over the limit of {limits.SUPPORT_WORDS:,} words; "
                    "adapt on a sample of it"
                )
    return records


def as_task(records: Sequence[Record], types: Types | None) -> tuple[Ontology, list[Sentence]]:
    unlabelled = sum(record.labels is None for record in records)
    if unlabelled and unlabelled == len(records):
        raise InputError(
            f"{records[0].source or 'the support'} has no labels; give each record its "
            '"spans" ([] if it holds nothing), or leave it out to go by the type names alone'
        )
    if unlabelled:
        log.warning('Left out of the support, since they have no "spans": %d records', unlabelled)
    return match_types(list(labelled_sentences(records)), types)
