"""A project's types and roles in its database, within one transaction."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from episodes import limits
from episodes.errors import InputError
from episodes.ontology import Entities, Ontology
from episodes.text.lexicon import Lexicon
from episodes.text.units import well_formed
from metal.annotate.database import count_change, note, put_note
from metal.annotate.snapshot import Type

CHANGES = "changes to types"
_FACTS, _LEXICON = "entities", "lexicon"
"""Notes by a type's id: the fields of `Type` that have no column, and its terms and patterns."""


@dataclass(frozen=True)
class TypeTable:
    """A removed type or role is remembered, so that the command that made it can be run again."""

    db: sqlite3.Connection

    def types(self) -> list[Type]:
        return [one for one in self._all() if not one.is_removed]

    def named(self, name: str) -> Type:
        if found := next((one for one in self.types() if one.name == name), None):
            return found
        raise InputError(f"the project has no type {name!r}")

    def ontology(self) -> Ontology:
        types, listed = self.types(), note(self.db, _LEXICON) or {}
        names = {one.id: one.name for one in types}
        fillers = {
            one.name: {
                role: own
                for role, ids in one.fillers.items()
                if role in one.roles and (own := [names[id] for id in ids if id in names])
            }
            for one in types
        }
        return Ontology(
            {one.name: one.description for one in types},
            {one.name: one.roles for one in types},
            Entities(frozenset(one.name for one in types if one.is_entity), fillers),
            Lexicon.restore(
                {one.name: listed[str(one.id)] for one in types if str(one.id) in listed}
            ),
        )

    def add(self, described: Ontology, *, by_former_names: bool) -> None:
        """Types that it has only gain what they lack, but take any terms and patterns given."""
        known = {one.id: one for one in self._all()}
        former = self.db.execute("SELECT first_name, id FROM types").fetchall()
        former += [(one.name, one.id) for one in known.values()]
        names = [*former * by_former_names, *((one.name, one.id) for one in self.types())]
        by_name, ids = {name.casefold(): id for name, id in names}, {}
        for name, description in described.items():
            if (own := known.get(by_name.get(tidy(name).casefold(), 0))) is None:
                ids[name] = self.put(None, name, description, described.roles[name])
            elif not own.is_removed:
                ids[name], taken = own.id, [*own.roles, *own.former_roles * by_former_names]
                more = {k: text for k, text in described.roles[name].items() if k not in taken}
                if more or (description and not own.description):
                    self.put(
                        own.id, own.name, own.description or description, {**own.roles, **more}
                    )
        for name, id in ids.items():
            if name in described.entities.names:
                self._put_facts(_FACTS, id, is_entity=True)
            if roles := described.entities.fillers.get(name):
                fillers = {k: [ids[one] for one in own if one in ids] for k, own in roles.items()}
                self._put_facts(_FACTS, id, fillers=fillers)
            if entry := described.lexicon.entries.get(name):
                self._put_facts(_LEXICON, id, **asdict(entry))

    def put(self, id: int | None, name: str, description: str, roles: Mapping[str, str]) -> int:
        """Rename and describe a type, or with no `id`, add one. Return its id."""
        name, description = tidy(name), tidy(description)
        others = [one for one in self.types() if one.id != id]
        if not name:
            raise InputError("a type needs a name")
        if any(one.name.casefold() == name.casefold() for one in others):
            raise InputError(f"there is already a type {name!r}")
        if len(others) >= limits.TYPES:
            raise InputError(f"a project can have at most {limits.TYPES} types")
        count_change(self.db, CHANGES)
        query = """INSERT INTO types VALUES (?1, ?2, ?3, ?2, ?4) ON CONFLICT (id)
            DO UPDATE SET name = ?2, description = ?3, roles = ?4 RETURNING id"""
        [[id]] = self.db.execute(query, (id, name, description, json.dumps(roles))).fetchall()
        return int(id)

    def remove(self, name: str, into: str | None) -> None:
        """Its spans go with it, or become those of the type that it is merged `into`."""
        old, new = self.named(name), None if into is None else self.named(into)
        if new == old:
            raise InputError("a type cannot be merged with itself")
        if len(self.types()) == 1:
            raise InputError("a project needs a type; add another first, or rename this one")
        if new and new.is_entity != old.is_entity:
            raise InputError("a type of entities cannot be merged with a type of events")
        self._put_facts(_FACTS, old.id, is_removed=True)
        if new:
            self._hand_over(old, new)
        self._rewrite(old.id, lambda span: [*span[:2], new.id, *span[3:]] if new else None)

    def change_role(self, name: str, role: str, into: str | None) -> None:
        """Rename a role, or merge it if the type has that one too. With no `into`, remove it."""
        own, into = self.named(name), into and tidy(into)
        if role not in own.roles:
            raise InputError(f"the type {name!r} has no role {role!r}")
        if into == "":
            raise InputError("a role needs a name")
        others = {one.casefold(): one for one in own.roles if one != role}
        into = into and others.get(into.casefold(), into)

        def renamed[Value](named: Mapping[str, Value]) -> dict[str, Value]:
            pairs = ((into if key == role else key, value) for key, value in named.items())
            return {key: named.get(key, value) for key, value in pairs if key}

        def changed(event: list[Any]) -> list[Any]:
            links = ([*one[:2], into] if one[2] == role else one for one in event[3])
            return [*event[:3], [one for one in links if one[2]]]

        self.put(own.id, own.name, own.description, renamed(own.roles))
        former = [*own.former_roles, role]
        self._put_facts(_FACTS, own.id, fillers=renamed(own.fillers), former_roles=former)
        self._rewrite(own.id, changed)

    def _all(self) -> list[Type]:
        rows = self.db.execute("SELECT id, name, description, roles FROM types ORDER BY id")
        more = note(self.db, _FACTS) or {}
        return [
            Type(id, name, text, json.loads(roles), **more.get(str(id), {}))
            for id, name, text, roles in rows.fetchall()
        ]

    def _hand_over(self, old: Type, new: Type) -> None:
        """Give one type the other's roles, terms and patterns, and its place as a filler."""
        roles = {**old.roles, **new.roles}
        self.put(new.id, new.name, new.description or old.description, roles)
        listed = note(self.db, _LEXICON) or {}
        if both := [listed[str(one.id)] for one in (new, old) if str(one.id) in listed]:
            terms = "\n".join(one["terms"] for one in both if one["terms"])
            patterns = [pattern for one in both for pattern in one["patterns"]]
            exact = len(both) == 2 and all(one["exact"] for one in both)
            self._put_facts(_LEXICON, new.id, terms=terms, patterns=patterns, exact=exact)
        for one in self.types():
            if fillers := one.fillers.items():
                own = {k: [new.id if id == old.id else id for id in ids] for k, ids in fillers}
                self._put_facts(_FACTS, one.id, fillers=own)

    def _put_facts(self, name: str, id: int, **facts: Any) -> None:
        known = note(self.db, name) or {}
        known.setdefault(str(id), {}).update(facts)
        put_note(self.db, name, known)
        count_change(self.db, CHANGES)

    def _rewrite(self, id: int, change: Callable[[list[Any]], list[Any] | None]) -> None:
        """Change or drop each span of this type, in every answer."""
        for row, saved in self.db.execute("SELECT id, CAST(spans AS BLOB) FROM answers").fetchall():
            with suppress(ValueError, LookupError, TypeError):  # a skip, or a damaged answer
                spans = json.loads(saved)
                changed = [new for one in spans if (new := change(one) if one[2] == id else one)]
                if changed != spans:
                    query = "UPDATE answers SET spans = ? WHERE id = ?"
                    self.db.execute(query, (json.dumps(changed), row))


def tidy(text: str) -> str:
    return " ".join(well_formed(text).split())
