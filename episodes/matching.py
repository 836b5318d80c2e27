"""The labels of a file, matched to the types and roles of a task."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from episodes.errors import InputError, listing, suggestion
from episodes.ontology import Ontology, Types, describe
from episodes.text.events import merged
from episodes.text.records import Record
from episodes.text.sentences import Event, Sentence, count_types

log = logging.getLogger(__name__)


def match_types(
    sentences: Sequence[Sentence], types: Types | None
) -> tuple[Ontology, list[Sentence]]:
    """The task's types, by default those labelled, and the sentences labelled with just those.

    A type of event for which no roles are listed has those that its labels use.
    """
    counts = count_types(sentences)
    described = describe(_commonest_spellings(counts) if types is None else types)
    renamed = spellings(counts, described)
    if others := sorted(counts.keys() - renamed.keys()):
        log.warning("Labels that are not among the types count as O: %s", listing(others))
    sentences, entities = [one.relabelled(renamed) for one in sentences], described.entities.names
    if entities and entities.isdisjoint(renamed.values()):  # only the events were labelled
        sentences = [replace(one, unchecked=one.unchecked | entities) for one in sentences]
    return match_roles(list(sentences), described)


def match_roles(
    sentences: list[Sentence], listed: Ontology, strict: bool = True
) -> tuple[Ontology, list[Sentence]]:
    """Unless `strict`, a role that is not listed stays as it is."""
    used: dict[str, Counter[str]] = defaultdict(Counter)
    for event in (event for sentence in sentences for event in sentence.events):
        used[event.label].update(one.label for one in event.arguments)
    matched, renamed = Ontology(listed, listed.roles, listed.entities, listed.lexicon), {}
    for name, counts in used.items():
        if name not in listed:
            raise InputError(f"there is no type {name!r}; {suggestion(name, listed)}")
        roles = matched.roles[name] or dict.fromkeys(_commonest_spellings(counts), "")
        matched.roles[name], renamed[name] = roles, spellings(counts, roles)
        for role in counts.keys() - renamed[name].keys() if strict else ():
            raise InputError(f"the type {name!r} has no role {role!r}; {suggestion(role, roles)}")

    def respelled(event: Event) -> Event:
        known = renamed[event.label]
        roles = (replace(one, label=known.get(one.label, one.label)) for one in event.arguments)
        return replace(event, arguments=tuple(roles))

    return matched, [
        replace(one, spans=merged(map(respelled, one.events))) if one.events else one
        for one in sentences
    ]


def in_spelling_of(ontology: Ontology, record: Record, strict: bool = False) -> Record:
    """Return it with the ontology's names. Unless `strict`, labels of other types are left out."""
    own = Sentence((), tuple(record.labels or ()))
    known = spellings(labels := {one.label for one in own.spans}, ontology)
    for name in labels - known.keys() if strict else ():
        raise InputError(f"the tagger has no type {name!r}; {suggestion(name, ontology)}")
    _, [own] = match_roles([own.relabelled(known)], ontology, strict=False)
    return record.with_labels(own.spans, record.is_by_events)


def _commonest_spellings(counts: Counter[str]) -> list[str]:
    return sorted({name.casefold(): name for name, _ in reversed(counts.most_common())}.values())


def spellings(labels: Iterable[str], types: Iterable[str]) -> dict[str, str]:
    """The type that each label means, letter case aside. Labels that mean none are left out."""
    types = list(types)
    by_folded = {name.casefold(): name for name in types}
    clashes = Counter(name.casefold() for name in types)
    matched = {}
    for label in labels:
        if label in types:
            matched[label] = label
        elif clashes[label.casefold()] > 1:
            raise InputError(
                f"the label {label!r} matches two types that differ only in letter case"
            )
        elif name := by_folded.get(label.casefold()):
            log.info("Reading the label %r as the type %r", label, name)
            matched[label] = name
    return matched
