"""A corpus's types as a hierarchy, with the words that people might use for each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Self

from episodes.errors import InputError
from episodes.files import StrPath, format_suffix
from episodes.parsing import parse_json, read_yaml
from episodes.sources import Source
from episodes.text.gaps import spaced
from episodes.text.sentences import Sentence

_KEYS = frozenset({"names", "definition", "description", "parents", "roles", "forms", "contexts"})
_MOST_NAMES, _DESCRIPTION_WORDS, _LONGEST_EXAMPLE = 3, 24, 3


@dataclass(frozen=True)
class Kind:
    names: Sequence[str]
    description: str = ""
    parents: Sequence[str] = ()
    forms: Sequence[str] = field(default=(), repr=False)
    """Templates of its mentions, if they are to be generated."""
    contexts: Sequence[str] = field(default=(), repr=False)
    """What may stand around such a mention, which is written `_`."""


class Taxonomy(dict[str, Kind]):
    """The slots of a service and the roles of a frame are labelled as `member` says."""

    @classmethod
    def read(cls, path: StrPath) -> Self:
        if format_suffix(path) == ".json":
            with (file := Source(Path(path))).located():
                entries = parse_json(file.text())
        else:
            entries = read_yaml(path)
        if not (isinstance(entries, dict) and all(isinstance(e, dict) for e in entries.values())):
            raise InputError(f"{path}: expected names, a definition or parents for each type")
        kinds = cls()
        for label, entry in entries.items():
            members = entry if _KEYS.isdisjoint(entry) else entry.get("roles") or {}
            if not isinstance(members, dict):
                raise InputError(f"{path}: expected a description for each role of {label}")
            for name, text in members.items():
                kinds[member(label, name)] = _kind(str(name), {"description": text})
            kinds[str(label)] = _kind(str(label), entry if members is not entry else {})
        return kinds

    def parents(self) -> dict[str, Sequence[str]]:
        return {label: kind.parents for label, kind in self.items() if kind.parents}

    def wordings(
        self, labels: Iterable[str], sentences: Sequence[Sentence], random: Random
    ) -> dict[str, list[str]]:
        """Return "name" and "name: description" in several styles, for each of the labels."""
        examples, parents = defaultdict(list), self.parents()
        for sentence in sentences:
            for span in sentence.spans:
                if span.end - span.start <= _LONGEST_EXAMPLE:
                    for label in lineage(span.label, parents):
                        examples[label].append((sentence, span))
        found = {}
        for label in filter(self.__contains__, labels):
            names = list(self[label].names[:_MOST_NAMES])
            words = self[label].description.split(". ")[0].split(";")[0].split()
            text = " ".join(words[:_DESCRIPTION_WORDS]).rstrip(".")
            drawn = random.sample(examples[label], min(len(examples[label]), random.randint(1, 2)))
            parts = (sentence.part(span.start, span.end) for sentence, span in drawn)
            shown = " or ".join(
                "".join(spaced(s.words, s.gaps or bytes(s.length()))) for s in parts
            )
            title = f"{text[:1].upper()}{text[1:]}"
            styles = [text, f"{title}.", f"{title}, such as {shown}." if shown else text]
            found[label] = [names[0], random.choice(names)]
            found[label] += (f"{random.choice(names[:2])}: {one}" for one in styles if text)
        return found


def member(group: str, label: str) -> str:
    return f"{group}/{label}"


def lineage(label: str, parents: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the label and its ancestors, the nearest first. A cycle does no harm."""
    found = [label]
    for one in found:
        found += (parent for parent in parents.get(one, ()) if parent not in found)
    return found


def _kind(label: str, entry: Mapping[str, Any]) -> Kind:
    """One name, parent or form need not be in a list."""
    given = (entry.get(key) or [] for key in ("names", "parents", "forms", "contexts"))
    names, *lists = (list(map(str, one if isinstance(one, list) else [one])) for one in given)
    description = entry.get("definition") or entry.get("description") or ""
    return Kind(names or [label], str(description), *lists)
