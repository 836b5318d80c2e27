"""An analysis of errors as a file: a page that loads nothing and runs nothing, or a table."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

from episodes.errors import InputError
from episodes.files import StrPath, format_suffix, writing
from episodes.formats import page, table
from episodes.scoring.errors import CONTEXT, Error, ErrorAnalysis, Kind
from episodes.scoring.spans import Counts
from episodes.scoring.thresholds import Curve
from episodes.text.markup import paragraph
from episodes.text.sentences import Span

_ENDINGS = (".html", ".htm", ".csv", ".tsv", ".jsonl")
_SHOWN = 300
_SIDE, _MARGIN = 300, 44
_STYLE = """<style>
table { border-collapse: collapse; margin: .5em 0; font-size: .9em }
td, th { padding: .25em .7em; text-align: right; border-bottom: 1px solid #8883 }
tr > :first-child { text-align: left }
.wide { overflow-x: auto }
.confusion th + th { writing-mode: sideways-lr; text-align: left }
.confusion th { vertical-align: bottom }
.note { padding: .6em 1em; border-left: 4px solid #d80; background: #d802 }
summary { cursor: pointer; font-weight: 600; margin: .6em 0 }
.error { display: grid; grid-template-columns: 7em 1fr; align-items: baseline;
  border-bottom: 1px solid #8886 }
.metal .error p { border: 0; padding: .2em 0 }
small { opacity: .75 }
svg { max-width: 26rem; font-size: 11px; fill: currentColor }
</style>
"""


def check_ending(path: StrPath) -> None:
    if format_suffix(path) not in _ENDINGS:
        raise InputError(
            "errors go to a page or a table; end the name in .html, .csv, .tsv or .jsonl"
        )


@dataclass(frozen=True)
class ErrorReport:
    analysis: ErrorAnalysis
    curve: Curve
    notes: Sequence[str] = ()
    """What a reader must know to trust the scores."""

    def write(self, path: StrPath) -> None:
        """Write a page or, by the path's ending, a table with a row for each error."""
        check_ending(path)
        ending, rows = format_suffix(path), map(Error.to_json, self.analysis.errors)
        with writing(path) as file:
            if ending == ".jsonl":
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            elif ending in (".csv", ".tsv"):
                header = list(Error(Kind.MISS, Span(0, 0, ""), None, "", 0).to_json())
                table.write_rows(header, rows, file, "," if ending == ".csv" else "\t")
            else:
                file.writelines([page.start("Errors"), _STYLE, *self._sections()])

    def _sections(self) -> Iterator[str]:
        analysis = self.analysis
        low, high = analysis.scores.f1_interval
        yield f"<h1>F1 {analysis.scores.f1:.1f}</h1>"
        records = len(analysis.scores.units)
        yield f"<div>95% interval {low:.1f} to {high:.1f}, on {records:,} records</div>"
        yield from (f'<div class="note">{escape(one)}</div>' for one in self.notes)
        yield "<h2>By type</h2>" + _scores(analysis.scores.per_type)
        if analysis.roles.units:
            yield "<h2>By role</h2>" + _scores(analysis.roles.per_type)
        yield "<h2>Partial matches</h2>" + _scores(analysis.partial_matches)
        yield f'<h2>Confusion</h2><div class="confusion">{self._confusion()}</div>'
        yield "<h2>Precision and recall by threshold</h2>" + _plot(self.curve)
        yield "<h2>Errors</h2>"
        hues: dict[str, int] = {}
        for of_arguments in (False, True):
            for kind in Kind:
                own = [
                    e for e in analysis.errors if e.kind is kind and bool(e.event) == of_arguments
                ]
                yield from _listed("argument: " * of_arguments + kind, own, hues)

    def _confusion(self) -> str:
        counts, names = self.analysis.confusion, [*self.analysis.scores.per_type, None]
        rows = ((a or "(no label)", *(counts[a, b] or "" for b in names)) for a in names)
        return _table(["labelled ↓ found →", *(one or "(nothing)" for one in names)], rows)


def _scores(counts: dict[str, Counts]) -> str:
    rows = (
        (name, *(f"{value:.1f}" for value in (one.precision, one.recall, one.f1)), one.gold)
        for name, one in counts.items()
    )
    return _table(["", "precision", "recall", "F1", "mentions"], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(one))}</{tag}>" for one in cells) + "</tr>\n"

    body = row(header, "th") + "".join(row(one, "td") for one in rows)
    return f'<div class="wide"><table>{body}</table></div>'


def _plot(curve: Curve) -> str:
    def place(recall: float, precision: float) -> tuple[float, float]:
        return round(_MARGIN + _SIDE * recall / 100, 1), round(
            10 + _SIDE * (1 - precision / 100), 1
        )

    points = {at: place(one.recall, one.precision) for at, one in curve.items() if one.predicted}
    line = " ".join(f"{x},{y}" for x, y in points.values())
    parts = [f'<polyline points="{line}" fill="none" stroke="#37c" stroke-width="2"/>']
    for tick in range(0, 101, 25):
        (left, y), (x, bottom) = place(0, tick), place(tick, 0)
        parts += (
            f'<path d="M{left} {y}h{_SIDE}M{x} {bottom}v-{_SIDE}" stroke="#8884"/>',
            f'<text x="{left - 6}" y="{y + 4}" text-anchor="end">{tick}</text>',
            f'<text x="{x}" y="{bottom + 15}" text-anchor="middle">{tick}</text>',
        )
    middle, size = _MARGIN + _SIDE // 2, _SIDE + 2 * _MARGIN
    parts += (
        f'<text x="{middle}" y="{_SIDE + _MARGIN}" text-anchor="middle">recall</text>',
        f'<text transform="translate(10 {30 + _SIDE // 2}) rotate(-90)">precision</text>',
    )
    picture = (
        f'<svg viewBox="0 0 {size} {size - 35}" role="img" aria-label="Precision against recall">'
    )
    listed = {f"{at:g}": curve[at] for at in (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)}
    return f"{picture}{''.join(parts)}</svg>{_scores(listed)}"


def _listed(title: str, errors: Sequence[Error], hues: dict[str, int]) -> Iterator[str]:
    """The surest errors come first, since those are the likeliest to be the labels' own."""
    if not errors:
        return
    yield f"<details><summary>{title.capitalize()} ({len(errors):,})</summary>"
    for error in sorted(errors, key=lambda one: -((one.found and one.found.score) or 0))[:_SHOWN]:
        start, end = max(error.extent[0] - CONTEXT, 0), error.extent[1] + CONTEXT
        place = f"record {error.record:,}" + (f", {error.event.label}" if error.event else "")
        yield '<div class="error">'
        for side, span in (("labelled", error.gold), ("found", error.found)):
            if span:
                shown = paragraph(error.text[start:end], [span.shifted(-start)], (), hues)
                yield f"<small>{side}{place and '<br>'}{escape(place)}</small>{shown}"
                place = ""
        yield "</div>"
    if len(errors) > _SHOWN:
        yield f"<div>… and {len(errors) - _SHOWN:,} more, which a .csv would list</div>"
    yield "</details>"
