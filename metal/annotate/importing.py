"""Labels from elsewhere, as a project's answers. Nothing here writes to the project."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from episodes.errors import InputError
from episodes.matching import match_roles, spellings
from episodes.ontology import Ontology
from episodes.text.events import as_list
from episodes.text.records import UNCHECKED, Record
from episodes.text.sentences import Sentence, text_key
from metal.annotate.answers import LABELLED_BY, MODEL_PREFIX, Answer, Kind
from metal.annotate.snapshot import Snapshot
from metal.annotate.type_table import tidy

log = logging.getLogger(__name__)


def imported(
    records: Sequence[Record], snapshot: Snapshot, of_events: bool
) -> tuple[list[Answer], Ontology]:
    """Return answers for the records that have no labels yet, and the types that they need."""
    labelled = [of_kind(one, of_events) for one in records if one.labels is not None]
    if not labelled:
        raise InputError("there is nothing labelled to import")
    labels = dict.fromkeys(span.label for one in labelled for span in one.labels or ())
    tidied = {label: tidy(label) for label in labels}
    known = {name.casefold(): name for name in (*reversed(tidied.values()), *snapshot.described)}
    names = {label: known[name.casefold()] for label, name in tidied.items()}
    described = Ontology(
        snapshot.described | {n: snapshot.described.get(n, "") for n in names.values()},
        snapshot.described.roles,
    )
    labelled, types = with_known_roles([one.relabelled(names) for one in labelled], described)
    absent = types.keys() - set(names.values())

    answered = {one.key for one in snapshot.in_force}
    answers: dict[str, Answer] = {}
    left_out = Counter({"that have no labels": len(records) - len(labelled)})
    for record in labelled:
        if (key := text_key(record.text)) in answered:
            left_out["that the project has labels for already"] += 1
            continue
        left_out["whose text comes again later in the file"] += key in answers
        unchecked = absent.union(spellings(record.unchecked, types).values())
        fields = {**record.fields, UNCHECKED: sorted(unchecked)}
        answers[key] = Answer(_digest(record), replace(record, fields=fields), *_author(record))
    for cause, count in (+left_out).items():
        log.warning("Left out of the import: %d records %s", count, cause)
    return list(answers.values()), types


def of_kind(record: Record, of_events: bool) -> Record:
    """Return the record labelled as the project's are, or refuse labels of the other kind."""
    record = record.by_events() if of_events else record
    if record.labels is None or record.is_by_events == of_events:
        return record if of_events else replace(record, events=None)
    if record.labels:
        own, other = ("events", "entities") if of_events else ("entities", "events")
        raise InputError(f"these labels are {other}, and this is a project of {own}")
    return record.unlabelled().with_events(()) if of_events else record.unlabelled().with_spans(())


def with_known_roles(records: Sequence[Record], types: Ontology) -> tuple[list[Record], Ontology]:
    """Spell roles as the project does. A type that has none yet gains those that are used."""
    matched, events = match_roles([Sentence((), tuple(r.labels or ())) for r in records], types)
    respelled = [
        record.with_events(own.spans) if record.is_by_events else record
        for record, own in zip(records, events, strict=True)
    ]
    return respelled, matched


def _author(record: Record) -> tuple[str, Kind]:
    """A model's labels stay marked as such, and wait for review."""
    if not record.is_model_labelled:
        return "", Kind.IMPORT
    names = record.fields.get(LABELLED_BY)
    name = str(names[0]) if names and isinstance(names, list) else "unknown"
    return MODEL_PREFIX + name.removeprefix(MODEL_PREFIX), Kind.MODEL


def _digest(record: Record) -> str:
    """An import that was undone stays undone when the same command runs again."""
    content = json.dumps([record.text, list(map(as_list, record.labels or ()))])
    return hashlib.sha256(content.encode()).hexdigest()
