"""A record's AMR graph, as what each word's node is linked to."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import penman
from penman import surface

from episodes.errors import InputError
from episodes.text.records import Record, touched_words
from episodes.text.sentences import Event, Sentence, Span
from episodes.text.units import Extent, find_words
from episodes.text.windows import Window

FIELD = "amr"
_LONGEST = 100_000
_SHORTEST_STEM, _LONGEST_ENDING = 3, 4
# Its warnings repeat the errors raised here.
logging.getLogger("penman").setLevel(logging.ERROR)


def with_links(parts: Iterable[tuple[Record, Window]]) -> Iterator[Sentence]:
    """Yield each window's sentence, with the `linked_words` that lie in it."""
    for _, group in groupby(parts, lambda part: id(part[0])):
        records, own = zip(*group, strict=True)
        try:
            nodes = linked_words(records[0])
        except InputError as error:
            raise InputError(f"in the record {records[0].text!r:.60}: {error}") from None
        for window in own:
            found = touched_words(nodes, window.extents)
            links = tuple(
                replace(one, arguments=tuple(a for a in one.arguments if a.start < a.end))
                for one in found
                if isinstance(one, Event)
            )
            yield replace(window.sentence, links=links)


def linked_words(record: Record) -> list[Event]:
    """An event, in characters, for each node that has a word. Its arguments' labels are relations.

    An argument stretches over the words of the nodes below it, on its own side of the trigger.
    """
    if not (source := record.fields.get(FIELD)):
        return []
    events = []
    for graph in _parsed(source):
        places = _places(graph, record)
        below: dict[str, list[tuple[str, str]]] = {node: [] for node in graph.variables()}
        for edge in graph.edges():
            below[edge.source].append((edge.role, edge.target))
        for node, extents in places.items():
            arguments = tuple(_arguments(node, below, places))
            events.append(Event(*extents[0], "", None, arguments))
    return events


def _parsed(source: object) -> list[penman.Graph]:
    if not isinstance(source, str) or len(source) > _LONGEST:
        raise InputError(f"{FIELD} must be PENMAN text of up to {_LONGEST:,} characters")
    try:
        graphs: list[penman.Graph] = penman.loads(source)
    except penman.DecodeError as error:
        cause = f"{error.message}, in its line {error.lineno}"
    except RecursionError:
        cause = "it is nested too deeply"
    else:
        # The parser stops without a word at a stray bracket.
        bare = re.sub(r'"(\\.|[^"\\])*"|#.*', "", source)
        nodes = [[one.source for one in graph.instances()] for graph in graphs]
        if not graphs or bare.count("(") != bare.count(")"):
            cause = "its brackets are missing or do not pair up"
        elif any(None in triple for graph in graphs for triple in graph.triples):
            cause = "a node has no concept, or a relation no target"
        elif any(len(set(names)) < len(names) for names in nodes):
            cause = "two nodes have one variable"
        else:
            return graphs
    raise InputError(f"the {FIELD} graph is not valid PENMAN: {cause}")


def _places(graph: penman.Graph, record: Record) -> dict[str, list[Extent]]:
    """The words of each node and of its constants: as aligned with `~e.N`, or else by spelling."""
    aligned, text = surface.alignments(graph), record.text
    words = list(record.extents or _tokens(graph.metadata.get("tok", ""), text))
    free = {at: text[start:end].casefold() for at, (start, end) in enumerate(words)}
    places: dict[str, list[Extent]] = {}
    for triple in (*graph.instances(), *graph.attributes()):
        if triple in aligned:
            numbers: Sequence[int] = aligned[triple].indices
            if max(numbers) >= len(words):
                raise InputError(f"the {FIELD} graph names word {max(numbers)} of {len(words)}")
        else:
            concept = re.sub(r"-\d+$", "", str(triple.target).strip('"')).casefold()
            numbers = [] if aligned else [at for at in free if _is_form(free[at], concept)][:1]
        for at in numbers:
            free.pop(at, None)
            places.setdefault(triple.source, []).append(words[at])
    return places


def _tokens(given: str, text: str) -> Iterator[Extent]:
    """Those of the graph's `::tok` line, which its alignments count, or else MetaL's own words."""
    at = 0
    for token in given.split():
        if (start := text.find(token, at)) < 0:
            raise InputError(f"the {FIELD} graph's token {token!r} is not in the text")
        yield start, (at := start + len(token))
    if not given:
        yield from find_words(text, 0, len(text))


def _is_form(word: str, concept: str) -> bool:
    """An ending may take the place of the concept's last letter: "firing", "denied"."""
    stem = concept[: max(len(concept) - 1, _SHORTEST_STEM)]
    is_inflected = word.startswith(stem) and len(word) - len(stem) <= _LONGEST_ENDING
    return word == concept or (len(stem) >= _SHORTEST_STEM and is_inflected)


def _arguments(
    node: str, below: dict[str, list[tuple[str, str]]], places: dict[str, list[Extent]]
) -> Iterator[Span]:
    trigger, children = places[node][0], {child for _, child in below[node]}
    for relation, child in below[node]:
        reached = [child]
        for one in reached:
            reached += {n: 0 for _, n in below[one] if n not in (node, *children, *reached)}
        extents = [extent for one in reached for extent in places.get(one, ())]
        if side := [one for one in extents if (one < trigger) == (extents[0] < trigger)]:
            yield Span(min(side)[0], max(side)[1], relation)
