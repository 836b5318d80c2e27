"""Commands that train or use a model."""

import json
import logging
import os
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import metal
from episodes import InputError, Record, Scheme, read_episodes, stream
from episodes.errors import listing
from episodes.files import format_suffix, writing
from episodes.support import read_support
from episodes.text.events import Given
from episodes.text.redaction import redacted
from metal.cli import options, output
from metal.cli.options import ReadArguments, check_output, chosen_types, with_reading
from metal.runtime.progress import progress_bar

log = logging.getLogger(__name__)


def demo(
    out: Annotated[
        str | None, Option(metavar="FOLDER", help="Keep the model, the tagger and the data here.")
    ] = None,
    device: options.Device = "auto",
) -> None:
    """Run the whole loop on a small built-in corpus."""
    from metal.demo import run

    run(out, device)


def train(
    config: Annotated[
        str, Argument(metavar="CONFIG", help="A YAML file, or a bundled recipe's name.")
    ],
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as train.steps=500.")
    ] = None,
    *,
    out: Annotated[str, Option(metavar="MODEL", help="The folder to write.")],
    resume: Annotated[bool, Option("--resume", help="Go on from MODEL.checkpoint.")] = False,
    device: options.Device = "auto",
) -> None:
    """Meta-train a model on seen types, or train a supervised tagger."""
    trained = metal.train(config, overrides or (), out=out, resume=resume, device=device)
    f1, step = trained.history.dev_f1, trained.history.step
    score = "" if f1 is None else f" (dev F1 {f1:.1f} at step {step})"
    if os.environ.get("RANK", "0") == "0":  # under torchrun, the first process saves
        print(f"Saved the {type(trained).__name__.lower()} to {out}{score}")


@with_reading
def evaluate(
    folder: Annotated[str, Argument(metavar="MODEL|TAGGER")],
    *,
    episodes: Annotated[
        str | None, Option(metavar="FILE", help="Episodes to score a model on.")
    ] = None,
    data: Annotated[
        str | None, Option(metavar="FILE", help="Labelled text to score a tagger on.")
    ] = None,
    predictions: Annotated[
        str | None, Option(metavar="FILE", help="Write each episode's BIO tags here.")
    ] = None,
    errors: Annotated[
        str | None,
        Option(metavar="FILE", help="Show where a tagger is wrong: .html, .csv, .tsv or .jsonl."),
    ] = None,
    threshold: options.Threshold = None,
    inner_steps: options.InnerSteps = None,
    tuning: options.Tuning = True,
    exact: options.Exact = False,
    as_json: options.AsJson = False,
    wandb: options.Wandb = False,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Score a model on episodes, or a tagger on labelled text."""
    if (episodes is None) == (data is None):
        raise InputError("give either --episodes FILE, for a model, or --data FILE, for a tagger")
    if data is not None and (predictions is not None or inner_steps is not None):
        raise InputError(
            "--predictions and --inner-steps go with --episodes; `metal tag` tags a file"
        )
    if episodes is not None and (errors is not None or threshold):
        raise InputError("--errors and --threshold go with a tagger and --data")
    check_output(predictions, episodes, folder)
    if errors is not None:
        from episodes.scoring.report import check_ending

        check_ending(errors)
        check_output(errors, data, folder)

    if episodes is not None:
        tasks = read_episodes(episodes)
        model = metal.Model.load(folder, device)
        model = model if inner_steps is None else model.with_inner_steps(inner_steps)
        result, config = model.evaluate(tasks, tuned=tuning), model.config
    else:
        tagger = options.chosen_tagger(folder, device, exact, threshold)
        result = tagger.evaluate(stream(data, **reading), errors=errors is not None)
        config = tagger.config
    if errors is not None and result.errors:
        result.errors.write(errors)
        log.info("Wrote %s errors to %s", f"{len(result.errors.analysis.errors):,}", errors)
    if predictions is not None:
        with writing(predictions) as file:
            file.writelines(json.dumps(tags) + "\n" for tags in result.predictions)
    output.report_overlap(result.overlap)
    if as_json:
        output.print_json(result.to_json())
    else:
        output.print_evaluation(result)
    if wandb:
        with output.tracking("evaluate", config) as tracker:
            tracker.log_scores("test", result.scores)
            if result.events:
                tracker.log({f"test/{k}": v for k, v in result.events.headlines.items()})
            tracker.log({"test/words_per_second": result.words_per_second})


@with_reading
def adapt(
    support: Annotated[
        str | None,
        Argument(metavar="[SUPPORT]", help="Labelled text. Without it, names alone are used."),
    ] = None,
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    out: Annotated[str, Option(metavar="TAGGER", help="The folder to write.")],
    types: options.TypeNames = None,
    ontology: options.Ontology = None,
    pool: Annotated[
        str | None, Option(metavar="FILE", help="The text that it is for, to estimate F1 on.")
    ] = None,
    estimate: Annotated[bool, Option(help="Estimate F1 by cross-validation.")] = True,
    recall: Annotated[
        float | None, Option(metavar="R", help="Set the threshold so as to find this percentage.")
    ] = None,
    precision: Annotated[
        float | None, Option(metavar="P", help="Or: so that this percentage is right.")
    ] = None,
    as_json: options.AsJson = False,
    inner_steps: options.InnerSteps = None,
    tuning: options.Tuning = True,
    wandb: options.Wandb = False,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Make a tagger for new types from a few labelled sentences."""
    from episodes.scoring.thresholds import Goal

    asked, goal = chosen_types(types, ontology), Goal.of(recall, precision)
    labelled = [] if support is None else read_support(stream(support, **reading))
    unlabelled = None if pool is None else stream(pool, labels=False)
    from metal.quality.estimate import Estimate
    from metal.storage.folders import check_destination

    check_destination(out, "tagger")
    options.check_apart(out, support, pool, model)
    base = metal.Model.load(model, device)
    base = base if inner_steps is None else base.with_inner_steps(inner_steps)
    estimated = partial(base.estimate, labelled, asked, pool=unlabelled, tuned=tuning)
    found = estimated(recall=recall, precision=precision) if goal else None
    started = time.perf_counter()
    tagger = base.adapt(labelled, asked, tuned=tuning)
    seconds = time.perf_counter() - started
    tagger.with_thresholds((found and found.threshold) or {}).save(out)
    mentions = listing(f"{name} {count}" for name, count in tagger.support.items())
    log.info("Saved the tagger to %s. Labelled mentions: %s", out, mentions)
    found = found or (estimated() if estimate and labelled else None)
    if as_json:
        output.print_json({**(found or Estimate(None, ())).to_json(), "mentions": tagger.support})
    elif found:
        output.print_estimate(found, tagger.support, tagger.extractor.finds_events)
    if wandb:
        with output.tracking("adapt", tagger.config) as tracker:
            tracker.log_table("adapt/per_type", ("type", "mentions"), tagger.support.items())
            tracker.log({"adapt/seconds": seconds, "adapt/mentions": sum(tagger.support.values())})


@with_reading
def tag(
    tagger: Annotated[
        str, Argument(metavar="TAGGER", help="A folder, its .zip, or hf:OWNER/NAME.")
    ],
    source: options.Input,
    *,
    out: options.OutOrPrint = None,
    to: options.To = None,
    to_scheme: options.ToScheme = Scheme.BIO,
    given: Annotated[
        Given, Option(help="How much of the input's own events to keep. Triggers get ranked types.")
    ] = Given.NOTHING,
    threshold: options.Threshold = None,
    redact: Annotated[
        bool, Option("--redact", help="Replace each mention by its type, and drop all fields.")
    ] = False,
    stand_ins: Annotated[
        bool, Option("--stand-ins", help="Redact with numbers, as in \\[person 1].")
    ] = False,
    exact: options.Exact = False,
    ray: options.Ray = None,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Find a tagger's types in text."""
    redact = redact or stand_ins
    if ray is not None:
        if out in (None, "-") or to or redact or given != Given.NOTHING:
            raise InputError(
                "--ray writes JSON Lines to the folder --out, with no --to, --given or --redact"
            )
        options.check_apart(str(out), tagger)
        from metal import cluster

        own = (
            options.chosen_tagger(tagger, "cpu", exact, threshold).thresholds if threshold else None
        )
        settings: dict[str, Any] = {"device": device, "exact": exact, "thresholds": own}
        with cluster.connected(ray):
            count = cluster.tag(tagger, source, str(out), **settings, **reading)
        log.info("Wrote %s records to %s", f"{count:,}", out)
        return
    options.check_records_output(out, to, source, tagger)
    records = stream(source, **reading, labels=given != Given.NOTHING)

    tagged = options.chosen_tagger(tagger, device, exact, threshold).stream(records, given=given)
    if redact:
        tagged = redacted(tagged, stand_ins)
        to = to or ("text" if format_suffix(out or "") in (".txt", ".md") else None)
    output.put_records(tagged if out in (None, "-") else _counted(tagged), out, to, to_scheme)


@with_reading
def distill(
    tagger: Annotated[str, Argument(metavar="TAGGER", help="The teacher.")],
    pool: Annotated[str, Argument(metavar="POOL", help="Text like that which it will tag.")],
    *,
    out: Annotated[str, Option(metavar="TAGGER", help="The folder to write.")],
    labelled: Annotated[
        str | None, Option(metavar="FILE", help="True labels, such as the teacher's support.")
    ] = None,
    size: Annotated[
        str, Option(help="tiny, with no encoder, or small, with a small transformer.")
    ] = "tiny",
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Make a far quicker tagger, which learns from this one's labels."""
    texts, known = stream(pool, **reading, labels=False), stream(labelled) if labelled else ()
    from metal.storage.folders import check_destination

    check_destination(out, "tagger")
    if Path(out).resolve() == Path(tagger).resolve():
        raise InputError(f"{out} is the teacher, which writing would destroy; choose another name")
    options.check_apart(out, tagger, pool, labelled)
    student = metal.Tagger.load(tagger, device).distill(texts, known, size=size, seed=seed)
    student.save(out)
    log.info("Saved the tagger to %s", out)
    agreement = student.history.agreement or {}
    if as_json:
        output.print_json(agreement)
    else:
        print(
            "Agreement with the teacher on {gold:,} held-back mentions: F1 {f1:.1f}, "
            "precision {precision:.1f}, recall {recall:.1f}".format_map(agreement)
        )


def cache(
    clear: Annotated[bool, Option("--clear", help="Delete the cached features.")] = False,
) -> None:
    """Show where the feature cache is and how large, or clear it."""
    from metal.encoders.cache import FeatureCache

    features = FeatureCache()
    if clear:
        features.clear()
    print(f"{features.path}: {features.size / 1e9:.2f} GB of at most {features.cap / 1e9:g}")


def _counted(records: Iterable[Record]) -> Iterator[Record]:
    with progress_bar("Tagging records") as advance:
        for record in records:
            yield record
            advance(1)
