"""Results on standard output, and in wandb."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from episodes.errors import listing
from episodes.files import inert
from episodes.sampling.summary import MOST_WAYS
from episodes.text.records import Record
from episodes.writing import write

if TYPE_CHECKING:
    from metal.config import Config
    from metal.quality.estimate import Estimate
    from metal.quality.evaluation import Evaluation
    from metal.training.tracking import Tracker

log = logging.getLogger(__name__)

_MISTAKES = 10


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value))


def put_records(
    records: Iterable[Record], out: str | None, to: str | None, scheme: str = "bio"
) -> None:
    """Highlighted for a person at a terminal; otherwise in a format that programs read."""
    if out is None and to is None and sys.stdout.isatty():
        from rich.console import Console

        from episodes.formats import terminal

        terminal.show(records, Console())
    else:
        write(records, out or "-", to, scheme)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for at, title in enumerate(header):
        table.add_column(title, justify="right" if at else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    Console().print(table)


def print_evaluation(result: Evaluation) -> None:
    scores = result.scores
    print_table(
        ("type", "precision", "recall", "F1", "mentions"),
        (
            (name, one.precision, one.recall, one.f1, one.gold)
            for name, one in scores.per_type.items()
        ),
    )
    if result.events:
        named = result.events.headlines.items()
        print_table(("events", "score"), ((name.replace("_", " "), one) for name, one in named))
    pooled, (low, high) = scores.pooled, scores.f1_interval
    print(
        f"F1 {pooled.f1:.1f} (95% interval {low:.1f} to {high:.1f}), "
        f"precision {pooled.precision:.1f}, recall {pooled.recall:.1f}"
    )
    print(f"Calibration error of the spans' scores: {scores.calibration_error:.1f} points")
    if result.predictions:
        print(f"Mean F1 of {len(scores.units):,} episodes: {scores.episode_mean_f1:.1f}")


def print_estimate(estimate: Estimate, mentions: Mapping[str, int], events: bool) -> None:
    if not estimate.f1_interval:
        print("Too few sentences have a mention to estimate F1, with near-duplicates as one")
    else:
        per_type, pooled, (low, high) = estimate.per_type, estimate.expected, estimate.f1_interval
        print_table(
            ("type", "mentions", "estimated F1"),
            (
                (name, count, per_type[name].f1 if count and name in per_type else "")
                for name, count in mentions.items()
            ),
        )
        print(
            ("Estimated F1 on the pool" if estimate.is_of_pool else "Cross-validated F1")
            + f" {pooled.f1:.1f} (95% interval {low:.1f} to {high:.1f}), "
            f"precision {pooled.precision:.1f}, recall {pooled.recall:.1f}"
            + ("" if estimate.threshold is None else f", at the threshold {estimate.threshold:g}")
        )
        if arguments := estimate.arguments:
            low, high = arguments.f1_interval
            print(
                f"That leaves out the arguments, whose cross-validated F1 is {arguments.f1:.1f} "
                f"(95% interval {low:.1f} to {high:.1f})"
            )
        elif events:
            print("That leaves out the arguments, of which none is labelled")
        if not estimate.is_of_pool:
            print("That is for text like these sentences. If `select` chose them, pass --pool")
    for line in advice(estimate):
        print(line)
    if mistakes := estimate.probable_mistakes:
        more = f", the surest {_MISTAKES} of {len(mistakes)}" * (len(mistakes) > _MISTAKES)
        print(f"Labels to check{more}:")
        for one in mistakes[:_MISTAKES]:
            print(inert(f"  record {one.record}: {one.summary}"))


def advice(estimate: Estimate) -> Iterator[str]:
    from metal.quality.advice import NEXT_SENTENCES

    if (gain := estimate.gain) is not None:
        amount = f"about {gain:.0f} points" if gain >= 1.5 else "a point or less"
        yield f"The next {NEXT_SENTENCES} sentences should bring {amount} of F1"
    if estimate.needy:
        yield inert(f"Label more examples of: {', '.join(estimate.needy)}")


def print_curves(summary: Mapping[str, Any]) -> None:
    def cells(curve: Mapping[str, Any]) -> Iterator[str]:
        for at, f1 in enumerate(curve["f1"]):
            yield f"{f1:.1f}" + (f" ± {curve['f1_margin'][at]:.1f}" if curve["f1_margin"] else "")
        if has_random:
            words, interval = curve["words_to_match_random"], curve["words_interval"]
            spread = f" ({' to '.join(map(amount, interval))})" if interval and words else ""
            yield amount(words) + spread

    def amount(words: float | None) -> str:
        return f">{summary['words'][-1]:,}" if words is None else f"{words:,.0f}"

    has_random = "random" in summary["strategies"]
    titles = [f"F1 at {words:,}" for words in summary["words"]]
    print_table(
        ("strategy", *titles, *["words to match random"] * has_random),
        ((name, *cells(curve)) for name, curve in summary["strategies"].items()),
    )


def tracking(job: str, config: Config) -> AbstractContextManager[Tracker]:
    from metal.config import WandbConfig
    from metal.training import tracking

    # A model from someone else must not send this user's run to its maker's project.
    return tracking.tracking(job, config, WandbConfig())


def report_overlap(overlap: Iterable[Mapping[str, Any]]) -> None:
    from metal.storage.history import overlap_note

    for one in overlap:
        log.warning("%s", overlap_note(one))


def print_summary(summary: Mapping[str, Any]) -> None:
    print(
        "{records:,} records ({labelled_records:,} labelled), {sentences:,} sentences, "
        "{words:,} words, {spans:,} spans".format_map(summary)
    )
    if not summary["types"]:
        return
    types = summary["types"].items()
    print_table(
        ("type", "spans", "sentences"), ((name, *counts.values()) for name, counts in types)
    )
    print(f"The most ways that an N-way K-shot episode can have (tried up to {MOST_WAYS}):")
    print_table(
        ("shots", "closed", "open", "types too rare"),
        (
            (task["shots"], task["closed_ways"], task["open_ways"], listing(task["too_rare"], 6))
            for task in summary["tasks"]
        ),
    )


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.1f}"
    return inert(str(value))
