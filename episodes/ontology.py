"""The types of a task, with optional descriptions, terms and patterns and, for events, roles."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Self

import yaml

from episodes import limits
from episodes.errors import InputError, suggestion
from episodes.files import StrPath, format_suffix
from episodes.parsing import parse_json, read_yaml
from episodes.sources import Source
from episodes.terms import read_terms
from episodes.text.lexicon import Entry, Lexicon
from episodes.text.sentences import Episode, Roles

Types = str | Iterable[str] | Mapping[str, Any]
"""Names, "A,B", or for each name a description or `{"description": ..., "roles": ...}`."""

_KEYS = {"description": "description", "definition": "description"}
_KEYS |= {"roles": "roles", "arguments": "roles", "name": "name", "type": "name"}
_KEYS |= {"entity": "entity", "entities": "entities", "entity_types": "entities"}
_KEYS |= {"terms": "terms", "patterns": "patterns", "pattern": "patterns", "exact": "exact"}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Entities:
    """Which types are entities in an ontology of events, and which of them may fill each role."""

    names: frozenset[str] = frozenset()
    fillers: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """By type of event and by role. A role that is not here takes any phrase."""


class Ontology(dict[str, str]):
    """Each type's description, which is empty where there is none."""

    def __init__(
        self,
        described: Mapping[str, str],
        roles: Roles | None = None,
        entities: Entities | None = None,
        lexicon: Lexicon | None = None,
    ) -> None:
        super().__init__(described)
        self.roles = {name: dict((roles or {}).get(name, {})) for name in self}
        self.entities = entities or Entities()
        self.lexicon = (lexicon or Lexicon()).among(self)

    @classmethod
    def of(cls, episode: Episode) -> Self:
        return cls(episode.described, episode.roles)

    def given_to(self, episode: Episode) -> Episode:
        described = {name: self[name] for name in episode.types if name in self}
        roles = {name: self.roles[name] for name in described if self.roles[name]}
        return replace(episode, descriptions=described, roles=roles)

    def to_json(self) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for name, description in self.items():
            roles: dict[str, Any] = dict(self.roles[name])
            for role, names in self.entities.fillers.get(name, {}).items():
                roles[role] = {"description": roles[role], "entities": list(names)}
            marks = {"entity": True} if name in self.entities.names else {}
            entries[name] = {"description": description, "roles": roles, **marks}
        return entries


class _Loader(yaml.BaseLoader):
    """Keeps a type named "no" or "1" a string."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _unique([(str(key.value), None) for key, _ in node.value])
        return super().construct_mapping(node, deep)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise InputError(f"{name!r} is there twice")
    return dict(pairs)


def read_ontology(path: StrPath, limit: int = limits.TYPES) -> Ontology:
    """YAML or JSON: a list of names, `name: description`, or `name: {description, roles}`."""
    if format_suffix(path) == ".json":  # YAML takes neither its tabs nor its escaped emoji
        with (file := Source(Path(path))).located():
            entries = parse_json(file.text(), object_pairs_hook=_unique)
    else:
        entries = read_yaml(path, _Loader)
    try:
        if not isinstance(entries, list | dict):
            raise InputError("expected a list of types, or a description for each type")
        return describe(entries, limit, Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def describe(types: Types, limit: int = limits.TYPES, folder: Path = Path()) -> Ontology:
    """Files of terms are named from `folder`."""
    if isinstance(types, Ontology) and types:
        return types
    entries = _entries(types, "type", limit)
    if not entries:
        raise InputError("no types: name some with --types, or give sentences with labelled spans")
    roles, fillers, listed = {}, {}, {}
    names = set[str]()
    for name, entry in entries.items():
        try:
            own = _entries(entry.get("roles") or (), "role", limits.TYPES)
            roles[name] = _descriptions(own)
            if named := {
                k: _listed(v["entities"], entries) for k, v in own.items() if v.get("entities")
            }:
                fillers[name] = named
            if _is_true(entry, "entity"):
                names.add(name)
            if own_entry := _lexicon_entry(entry, folder):
                listed[name] = own_entry
        except InputError as error:
            raise InputError(f"in the type {name!r}: {error}") from None
    names = names.union(*(one for own in fillers.values() for one in own.values()))
    if both := [name for name in sorted(names) if roles[name]]:
        raise InputError(f"the type {both[0]!r} is one of entities, so it can have no roles")
    entities = Entities(frozenset(names), fillers)
    return Ontology(_descriptions(entries), roles, entities, Lexicon(listed))


def entities_of(types: Types | None) -> frozenset[str]:
    """Return the types that are marked as entities. Bare names, in any iterable, mark none."""
    is_detailed = isinstance(types, Mapping | list | tuple)
    return describe(types).entities.names if types and is_detailed else frozenset()


def _is_true(entry: Mapping[str, Any], key: str) -> bool:
    if (truth := _TRUTHS.get(str(entry.get(key) or False).casefold())) is None:
        raise InputError(f"{key} is true or false, not {entry[key]!r}")
    return truth


def _lexicon_entry(entry: Mapping[str, Any], folder: Path) -> Entry | None:
    terms, patterns = entry.get("terms", ()), entry.get("patterns", ())
    if terms and isinstance(terms, str | PathLike):
        terms = read_terms(folder / Path(terms).expanduser())
    terms, patterns = _texts(terms, "terms"), _texts(patterns, "patterns")
    if len(terms) > limits.TERMS:
        raise InputError(f"{len(terms):,} terms are more than the limit of {limits.TERMS:,}")
    is_exact = _is_true(entry, "exact")
    if is_exact and not (terms or patterns):
        raise InputError("exact needs terms or patterns")
    return Entry.of(terms, patterns, is_exact) if terms or patterns else None


def _texts(given: Any, kind: str) -> list[str]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    items = [one for one in (given if is_list else [given]) if one not in (None, "")]
    for one in items:
        if not isinstance(one, str | int):
            raise InputError(f"{kind} must be text, in quotes if need be, but one is {one!r:.60}")
    return list(map(str, items))


def _listed(given: Any, types: Mapping[str, Any]) -> tuple[str, ...]:
    """Return these names as the ontology spells them."""
    folded = {name.casefold(): name for name in types}
    names = _entries(given, "entity type", limits.TYPES)
    if strangers := [name for name in names if name.casefold() not in folded]:
        name = strangers[0]
        raise InputError(f"a role names {name!r}, which is no type; {suggestion(name, types)}")
    return tuple(name if name in types else folded[name.casefold()] for name in names)


def describe_roles(roles: Types) -> dict[str, str]:
    return _descriptions(_entries(roles, "role", limits.TYPES))


def _entries(given: Any, kind: str, limit: int) -> dict[str, dict[str, Any]]:
    if isinstance(given, str):
        given = given.replace("\uff0c", ",").split(",")
    if not isinstance(given, Iterable):
        raise InputError(f"expected a list of {kind}s, not {given!r}")
    entries = {}
    for name, value in given.items() if isinstance(given, Mapping) else map(_named, given):
        if not isinstance(name, str):
            raise InputError(f"a {kind} needs a name, but one is {name or value!r:.60}")
        if name.strip():
            entries[name.strip()] = _entry(name, value, kind)
    if len(entries) > limit:
        raise InputError(f"{len(entries):,} {kind}s are more than the limit of {limit:,}")
    return entries


def _named(item: Any) -> tuple[Any, Any]:
    """An item of a list is a name, `name: entry`, or an entry that holds its name."""
    if not isinstance(item, Mapping):
        return item, None
    name = next((item[key] for key in item if _KEYS.get(str(key).casefold()) == "name"), None)
    return next(iter(item.items())) if name is None and len(item) == 1 else (name, item)


def _entry(name: str, value: Any, kind: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        is_roles = kind == "type" and isinstance(value, list | tuple)
        value = {"roles" if is_roles else "description": value}
    entry = {_KEYS[known]: value[key] for key in value if (known := str(key).casefold()) in _KEYS}
    for key in map(str, value):
        is_slip = key.casefold() not in _KEYS and get_close_matches(key.casefold(), _KEYS, 1, 0.8)
        if is_slip or not entry:
            raise InputError(
                f"the {kind} {name!r} has {key!r} in place of description, roles, terms or patterns"
            )
    if not isinstance(entry.get("description") or "", str):
        raise InputError(f"the description of the {kind} {name!r} must be text")
    return entry


def _descriptions(entries: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    return {name: (entry.get("description") or "").strip() for name, entry in entries.items()}
