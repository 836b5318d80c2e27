"""Records as HTML with their mentions highlighted. Each shows its type's name."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TextIO

from episodes.records import Record
from episodes.sentences import Span

_PREVIEW_RECORDS, _PREVIEW_CHARACTERS = 50, 5000
_GOLDEN_ANGLE = 137.5
_STYLE = """<style>
.metal p { margin: 0; padding: .6em 0; line-height: 2; white-space: pre-wrap;
  overflow-wrap: anywhere; border-bottom: 1px solid #8883 }
.metal mark { padding: .2em .35em; border-radius: .3em; color: #111;
  background: hsl(var(--hue) 85% 86%); box-decoration-break: clone }
.metal mark::after { content: attr(data-label); margin-left: .5em; font-size: .72em;
  font-weight: 600; color: hsl(var(--hue) 60% 22%) }
.metal .event { display: block; margin: .3em 0 0 1em; padding-left: .8em; font-size: .85em;
  line-height: 2.2; border-left: 3px solid #8885 }
</style>"""
_PAGE_START = f"""<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tagged text</title>
{_STYLE}
<body class="metal" style="font: 17px system-ui; max-width: 52em; margin: 2em auto; padding: 0 1em">
"""


def write(records: Iterable[Record], file: TextIO) -> None:
    file.write(_PAGE_START)
    hues: dict[str, int] = {}
    file.writelines(_paragraph(record, hues) for record in records)


def preview(records: Sequence[Record]) -> str:
    """The first records, for a notebook."""
    hues: dict[str, int] = {}
    shown = [_paragraph(record, hues, _PREVIEW_CHARACTERS) for record in records[:_PREVIEW_RECORDS]]
    if hidden := len(records) - len(shown):
        shown.append(f"<p>… and {hidden:,} more</p>")
    # Notebooks would otherwise typeset whatever lies between two dollar signs.
    return f'{_STYLE}<div class="metal tex2jax_ignore mathjax_ignore">{"".join(shown)}</div>'


def _paragraph(record: Record, hues: dict[str, int], room: int | None = None) -> str:
    parts, room, record = [], room or len(record.text), record.flat()
    for text, mention in record.pieces():
        if len(text) > room:
            parts.append(f"{escape(text[:room])} …")
            break
        room -= len(text)
        parts.append(escape(text) if mention is None else _mark(text, mention, hues))
    # Arguments overlap, so each event gets a line of its own under the text.
    for event in record.events or ():
        spans = (event, *event.arguments)
        trigger, *arguments = (_mark(record.text[s.start : s.end], s, hues) for s in spans)
        parts.append(
            f'<span class="event">{trigger}{" → " * bool(arguments)}{" ".join(arguments)}</span>'
        )
    return f'<p dir="auto">{"".join(parts)}</p>\n'


def _mark(text: str, span: Span, hues: dict[str, int]) -> str:
    hue = hues.setdefault(span.label, round(200 + len(hues) * _GOLDEN_ANGLE) % 360)
    title = "" if span.score is None else f' title="score {span.score:.2f}"'
    label = escape(span.label)
    return f'<mark style="--hue: {hue}" data-label="{label}"{title}>{escape(text)}</mark>'
