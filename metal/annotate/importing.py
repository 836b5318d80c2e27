"""Labels from elsewhere, as a project's answers."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from episodes.errors import InputError
from episodes.events import as_list
from episodes.matching import match_roles, spellings
from episodes.ontology import Ontology
from episodes.records import UNCHECKED, Record
from episodes.sentences import Sentence, text_key
from metal.annotate.store import Answer, Store


def imported(records: Sequence[Record], store: Store) -> list[Answer]:
    """Those that the project has no labels for. Their types are added to it."""
    records = [one for one in records if one.labels is not None]
    if not records:
        raise InputError("there is nothing labelled to import")
    labels = dict.fromkeys((span.label for one in records for span in one.labels or ()), "")
    known = set(map(str.casefold, store.snapshot().described))
    for label in labels:
        if label.casefold() not in known:
            store.put_type(None, label, "", {})
            known.add(label.casefold())
    snapshot = store.snapshot()
    names = spellings(labels, snapshot.described)
    records = with_known_roles(
        [one.relabelled(names) for one in records], snapshot.described, store
    )
    absent = snapshot.described.keys() - set(names.values())
    answered, answers = {text_key(one.text) for one in snapshot.labelled}, {}
    for record in records:
        if (key := text_key(record.text)) not in answered:
            fields = {**record.fields, UNCHECKED: sorted(absent | record.unchecked)}
            answers[key] = Answer(_digest(record), replace(record, fields=fields))
    return list(answers.values())


def with_known_roles(records: Sequence[Record], types: Ontology, store: Store) -> list[Record]:
    """Roles as the project spells them. A type that has none yet gains those that are used."""
    matched, events = match_roles([Sentence((), tuple(r.labels or ())) for r in records], types)
    if matched.roles != types.roles:
        store.add_types(matched)
    return [
        record.with_events(own.spans) if record.is_by_events else record
        for record, own in zip(records, events, strict=True)
    ]


def _digest(record: Record) -> str:
    """An import that was undone stays undone when the same command runs again."""
    content = json.dumps([record.text, list(map(as_list, record.labels or ()))])
    return hashlib.sha256(content.encode()).hexdigest()
