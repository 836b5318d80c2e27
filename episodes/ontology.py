"""The types of a task, with optional descriptions, matched to those that the labels use."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import yaml

from episodes import limits
from episodes.errors import InputError, listing
from episodes.files import StrPath, read_yaml
from episodes.sentences import Sentence, count_types

log = logging.getLogger(__name__)

Types = str | Iterable[str] | Mapping[str, str]
"""Names, "A,B", or a description for each name."""


def read_ontology(path: StrPath) -> dict[str, str]:
    """YAML or JSON: a list of names, `name: description`, or `name: {description: ...}`."""
    # The base loader keeps a type named "no" or "1" a string.
    entries = read_yaml(path, yaml.BaseLoader)
    if isinstance(entries, list) and all(isinstance(name, str) for name in entries):
        entries = dict.fromkeys(entries, "")
    if isinstance(entries, dict):
        described = {
            name: entry.get("description", "") if isinstance(entry, dict) else entry
            for name, entry in entries.items()
        }
        if all(isinstance(description, str) for description in described.values()):
            return described
    raise InputError(f"{path}: expected a list of types, or a description for each type")


def describe(types: Types) -> dict[str, str]:
    """Each type's description, which is empty where there is none."""
    if isinstance(types, str):
        types = types.replace("\uff0c", ",").split(",")
    pairs = types.items() if isinstance(types, Mapping) else ((name, "") for name in types)
    described = {name.strip(): (text or "").strip() for name, text in pairs if name.strip()}
    if not described:
        raise InputError("no types: name some with --types, or give sentences with labelled spans")
    if len(described) > limits.TYPES:
        raise InputError(f"{len(described):,} types are more than the limit of {limits.TYPES}")
    return described


def match_types(
    sentences: Sequence[Sentence], types: Types | None
) -> tuple[dict[str, str], list[Sentence]]:
    """The task's types, by default those labelled, and the sentences labelled with just those."""
    counts = count_types(sentences)
    if types is None:
        commonest = {name.casefold(): name for name, _ in reversed(counts.most_common())}
        types = sorted(commonest.values())
    described = describe(types)
    renamed = spellings(counts, described)
    if others := sorted(counts.keys() - renamed.keys()):
        log.warning("Labels that are not among the types count as O: %s", listing(others))
    return described, [sentence.relabelled(renamed) for sentence in sentences]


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
