"""Several methods' F1 on the same episodes, with paired differences, as a table for a paper."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import hypot, isfinite
from statistics import fmean
from typing import Any

import numpy as np

from episodes.errors import check_choice
from episodes.formats.table import spreadsheet_cell
from episodes.scoring.spans import Scores, margin_of_error

FORMATS = ("markdown", "csv", "latex")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}"}
_LATEX |= {one: f"\\{one}" for one in "&%$#_{}"} | {"±": r"$\pm$"}


@dataclass(frozen=True)
class Figure:
    value: float
    margin: float | None
    """Half of its 95% interval. None where a file has one episode."""

    def text(self, sign: str = "") -> str:
        return f"{self.value:{sign}.1f}" + ("" if self.margin is None else f" ± {self.margin:.1f}")


@dataclass(frozen=True)
class Comparison:
    files: Sequence[str]
    runs: Mapping[str, Sequence[Sequence[Scores]]]
    """For each method and each of its seeds, the scores on each file. The first is the baseline."""

    def f1(self, method: str, file: int | None = None) -> Figure:
        """Return its F1 on one file or as a mean over all, and over its seeds."""
        return _figure(self._values(method, file))

    def difference(self, method: str, file: int | None = None) -> Figure:
        """Return its lead over the first method, paired by episode and by seed."""
        pairs = zip(
            self._values(method, file), self._values(next(iter(self.runs)), file), strict=True
        )
        return _figure([own - other for own, other in pairs])

    def to_json(self) -> dict[str, Any]:
        def of(method: str, file: int | None) -> dict[str, Any]:
            figures = {"f1": self.f1(method, file), "difference": self.difference(method, file)}
            return {
                k: v
                for name, one in figures.items()
                for k, v in ((name, one.value), (f"{name}_margin", one.margin))
            }

        return {
            method: {
                "seeds": len(runs),
                **of(method, None),
                "files": {name: of(method, at) for at, name in enumerate(self.files)},
            }
            for method, runs in self.runs.items()
        }

    def cells(self) -> tuple[list[str], list[list[str]]]:
        """Return the header and the rows."""
        files = range(len(self.files) if len(self.files) > 1 else 0)
        header = ["", "seeds", *(self.files[at] for at in files), "mean" if files else "F1"]
        rows = [
            [name, str(len(runs)), *(self.f1(name, at).text() for at in (*files, None))]
            + [self.difference(name).text("+") if place else ""] * (len(self.runs) > 1)
            for place, (name, runs) in enumerate(self.runs.items())
        ]
        return header + ["difference"] * (len(self.runs) > 1), rows

    def table(self, to: str = "markdown") -> str:
        check_choice("table format", to, FORMATS)
        header, rows = self.cells()
        if to == "csv":
            return self._csv()
        if to == "latex":
            lines = [
                " & ".join(one.translate(str.maketrans(_LATEX)) for one in row) + r" \\"
                for row in (header, *rows)
            ]
            start = rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
            parts = [start, r"\hline", lines[0], r"\hline", *lines[1:], r"\hline", r"\end{tabular}"]
            return "\n".join(parts) + "\n"
        lines = [
            " | ".join(re.sub(r"([|\\<*`\[])", r"\\\1", one) for one in row)
            for row in (header, *rows)
        ]
        lines.insert(1, " | ".join(["---"] * len(header)))
        return "".join(f"| {one} |\n" for one in lines)

    def _csv(self) -> str:
        """Return a row for each method and file, with numbers as numbers."""
        keys, text = ("f1", "f1_margin", "difference", "difference_margin"), io.StringIO()
        writer = csv.writer(text)
        writer.writerow(("method", "seeds", "episodes", *keys))
        for method, own in self.to_json().items():
            for file, figures in [*own["files"].items(), *[("mean", own)] * (len(self.files) > 1)]:
                numbers = (figures[key] and round(figures[key], 2) for key in keys)
                writer.writerow(
                    (spreadsheet_cell(method), own["seeds"], spreadsheet_cell(file), *numbers)
                )
        return text.getvalue()

    def _values(self, method: str, file: int | None) -> list[np.ndarray]:
        """Return for each file [seeds, episodes], whose mean over episodes is the pooled F1."""
        files = range(len(self.files)) if file is None else [file]
        return [np.array([run[at].f1_by_unit for run in self.runs[method]]) for at in files]


def _figure(files: Sequence[np.ndarray]) -> Figure:
    """Its margin has the spread over each file's episodes and, if there are several, over seeds."""
    by_seed = np.mean([one.mean(1) for one in files], 0).tolist()
    of_episodes = (margin_of_error(one.mean(0).tolist()) / len(files) for one in files)
    margin = hypot(*of_episodes, margin_of_error(by_seed) if len(by_seed) > 1 else 0)
    return Figure(fmean(by_seed), margin if isfinite(margin) else None)
