"""An event corpus in the OneIE layout, read as a flat one whose types are the arguments' roles."""

import json
from collections.abc import Iterator
from pathlib import Path

from episodes.errors import InputError
from episodes.files import StrPath, TextFile
from episodes.sentences import Sentence, Span, without_overlaps


def read_roles(path: StrPath) -> Iterator[Sentence]:
    """Of arguments that overlap, the longest is kept."""
    file = TextFile(Path(path))
    with file.located():
        for line in filter(str.strip, file.lines()):
            try:
                row = json.loads(line)
                extents = {one["id"]: (one["start"], one["end"]) for one in row["entity_mentions"]}
                spans = [
                    Span(*extents[argument["entity_id"]], argument["role"])
                    for event in row["event_mentions"]
                    for argument in event["arguments"]
                ]
                words = tuple(row["tokens"])
                if not all(words) or not all(0 <= s.start < s.end <= len(words) for s in spans):
                    raise ValueError("a token is empty, or an argument lies outside the tokens")
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"not a record in the OneIE layout: {error!r}") from None
            yield Sentence(words, without_overlaps(sorted(spans, key=lambda s: s.start - s.end)))
