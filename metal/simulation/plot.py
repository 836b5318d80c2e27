"""Learning curves as a picture."""

from itertools import cycle
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from episodes.errors import check_choice
from episodes.files import StrPath, replacing
from episodes.scoring.spans import margin_of_error
from metal.simulation.curves import BASELINE, Curves

_FORMATS = ("png", "svg", "pdf")


def picture_format(path: StrPath) -> str:
    ending = Path(path).suffix.removeprefix(".").lower()
    check_choice("picture format", ending, _FORMATS)
    return ending


def plot(curves: Curves, path: StrPath, title: str = "") -> None:
    """Bands are 95% intervals of the mean, as in the table."""
    figure = Figure(figsize=(7.5, 4.4), dpi=110, layout="constrained")
    axes, runs = figure.subplots(), len(curves.types)
    scores = {name: np.array(curves.f1(name)) for name in curves.strategies}
    best_first = sorted(scores, key=lambda name: -scores[name].mean())
    for name, marker in zip(best_first, cycle("os^Dv<>P")):
        means = np.array(list(map(fmean, scores[name])))
        style = {"color": "0.25", "linestyle": "--"} if name == BASELINE else {}
        label = name.replace("$", r"\$")
        [line] = axes.plot(curves.budgets, means, marker=marker, markersize=4, label=label)
        line.update(style)
        if runs > 1:
            margin = np.array([margin_of_error(list(row)) for row in scores[name]])
            band = (means - margin, means + margin)
            axes.fill_between(curves.budgets, *band, color=line.get_color(), alpha=0.12, lw=0)
    axes.set(xlabel="Labelled words", ylabel=f"F1, mean of {runs} runs" if runs > 1 else "F1")
    axes.set(xticks=curves.budgets, title=title)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    with replacing(path) as file:
        figure.savefig(file, format=picture_format(path))
