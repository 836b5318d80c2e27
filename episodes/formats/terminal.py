"""Records in a terminal, with their mentions highlighted."""

import re
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from episodes.records import Record

_COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def inert(text: str) -> str:
    """The text with nothing left in it that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def show(records: Iterable[Record], console: Console) -> None:
    colours: dict[str, str] = {}
    for record in records:
        line = Text()
        for text, mention in record.pieces():
            if mention is None:
                line.append(inert(text))
                continue
            colour = colours.setdefault(mention.label, _COLOURS[len(colours) % len(_COLOURS)])
            line.append(f"[{inert(text)}]", f"bold {colour}")
            line.append(f"({inert(mention.label)})", colour)
        console.print(line, soft_wrap=True)
