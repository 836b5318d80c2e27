"""Texts as HTML with their mentions highlighted. Each shows its type's name."""

from collections.abc import Iterator, Sequence
from html import escape

from episodes.text.sentences import Event, Span

_GOLDEN_ANGLE = 137.5
STYLE = """<style>
.metal p { margin: 0; padding: .6em 0; line-height: 2; white-space: pre-wrap;
  overflow-wrap: anywhere; border-bottom: 1px solid #8883 }
.metal mark { padding: .2em .35em; border-radius: .3em; color: #111;
  background: hsl(var(--hue) 85% 86%); box-decoration-break: clone }
.metal mark mark { padding: 0 .25em; outline: 1px solid hsl(var(--hue) 60% 45%) }
.metal mark::after { content: attr(data-label); margin-left: .5em; font-size: .72em;
  font-weight: 600; color: hsl(var(--hue) 60% 22%) }
.metal .event { display: block; margin: .3em 0 0 1em; padding-left: .8em; font-size: .85em;
  line-height: 2.2; border-left: 3px solid #8885 }
</style>"""


def nested_pieces(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, Span, bool]]:
    """Yield the text before each edge of a span, that span, and whether the edge is its start.

    A span that crosses the end of another is cut there, and goes on as a second piece.
    """
    at, waiting = 0, list(reversed(spans))
    unclosed: list[Span] = []
    while waiting or unclosed:
        end = min((one.end for one in unclosed), default=len(text) + 1)
        if waiting and waiting[-1].start < end:
            unclosed.append(span := waiting.pop())
            yield text[at : span.start], span, True
            at = max(at, span.start)
        else:
            yield text[at:end], (span := unclosed.pop()), False
            at = end
            waiting += [span] * (span.end > end)
            if span.end > end:
                while any(one.end == end for one in unclosed):
                    yield "", (outer := unclosed.pop()), False
                    waiting += [outer] * (outer.end > end)


def hue(label: str, hues: dict[str, int]) -> int:
    return hues.setdefault(label, round(200 + len(hues) * _GOLDEN_ANGLE) % 360)


def paragraph(
    text: str, spans: Sequence[Span], events: Sequence[Event], hues: dict[str, int]
) -> str:
    """`hues` has each type's colour so far."""

    def opening(span: Span) -> str:
        title = "" if span.score is None else f' title="score {span.score:.2f}"'
        colour = hue(span.label, hues)
        return f'<mark style="--hue: {colour}" data-label="{escape(span.label)}"{title}>'

    edges = nested_pieces(text, spans)
    parts = [
        escape(before) + (opening(span) if opens else "</mark>") for before, span, opens in edges
    ]
    parts.append(escape(text[max((span.end for span in spans), default=0) :]))
    for event in events:
        trigger, *arguments = (
            f"{opening(one)}{escape(text[one.start : one.end])}</mark>"
            for one in (event, *event.arguments)
        )
        parts.append(
            f'<span class="event">{trigger}{" → " * bool(arguments)}{" ".join(arguments)}</span>'
        )
    return f'<p dir="auto">{"".join(parts)}</p>\n'
