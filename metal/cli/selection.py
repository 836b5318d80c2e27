"""Commands that choose sentences to label, and compare ways of doing so."""

import logging
from typing import Annotated, Any

from typer import Argument, Option

import metal
from episodes import InputError, stream
from metal.cli import options, output
from metal.cli.options import ReadArguments, check_output, chosen_types, with_reading

log = logging.getLogger(__name__)

_STRATEGIES = "Such as bald, random, mnlp, cover-margin or MODULE:FUNCTION."


@with_reading
def select(
    pool: Annotated[
        str, Argument(metavar="POOL", help="Text to choose from. Its labels are never read.")
    ],
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    types: options.TypeNames = None,
    ontology: options.Ontology = None,
    labelled: Annotated[str | None, Option(metavar="FILE", help="What is labelled so far.")] = None,
    strategy: Annotated[str, Option(help=_STRATEGIES)] = "bald",
    focus: Annotated[
        list[str] | None, Option(metavar="TYPE", help="Look for this type alone. May be repeated.")
    ] = None,
    count: Annotated[int | None, Option(min=1, help="Sentences to choose. By default, 10.")] = None,
    words: Annotated[int | None, Option(min=1, help="Or: the most words to choose.")] = None,
    rate: Annotated[
        float | None, Option(help="Or: read the pool once, as a stream, and take this share.")
    ] = None,
    synthesise: Annotated[
        bool, Option("--synthesise", help="Make new sentences from the pool's parts.")
    ] = False,
    seed: options.Seed = 0,
    out: options.OutOrPrint = None,
    to: options.To = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Choose the sentences most worth labelling, best first."""
    if rate is not None and (count or words or synthesise):
        raise InputError("--rate is a budget of its own, without --count, --words or --synthesise")
    options.check_records_output(out, to, pool, labelled, ontology, model)
    asked, records = chosen_types(types, ontology), stream(pool, **reading, labels=False)
    known = [] if labelled is None else list(stream(labelled))
    if ray is not None:
        if rate is not None or synthesise or strategy != "bald":
            raise InputError("--ray runs `bald` on a pool, with no --rate or --synthesise")
        from metal import cluster

        with cluster.connected(ray):
            budget: dict[str, Any] = {
                "count": count,
                "words": words,
                "focus": focus or (),
                "seed": seed,
                "device": device,
            }
            output.put_records(
                cluster.select(model, pool, asked, known, **budget, **reading), out, to
            )
        return

    base = metal.Model.load(model, device)
    selector = base.selector(records, asked, known, focus=focus or (), seed=seed)
    if rate is not None:
        output.put_records(selector.sift(rate, strategy), out, to)
        return
    picks = (selector.synthesise if synthesise else selector.select)(strategy, count, words)
    output.put_records(picks, out, to)
    log.info("Chose %d sentences", len(picks))
    if known and strategy != "random":  # which otherwise needs no encoder
        for line in output.advice(base.estimate(known, asked, tuned=False)):
            log.info("%s", line)


@with_reading
def simulate(
    pool: Annotated[str, Argument(metavar="POOL", help="Labelled text to choose from.")],
    *,
    test: Annotated[str, Option(metavar="FILE", help="Labelled text to score on.")],
    model: options.ModelPath = options.DEFAULT_MODEL,
    recipe: Annotated[
        str | None, Option(metavar="CONFIG", help="Or: train this supervised recipe from nothing.")
    ] = None,
    strategies: Annotated[str, Option(metavar="A,B", help=_STRATEGIES)] = "random,bald",
    words: Annotated[str, Option(metavar="W,W", help="Where to score.")] = "250,500,1000",
    step: Annotated[
        int | None, Option(min=1, help="Words in a round: 100, or for a recipe, as --words.")
    ] = None,
    types: options.TypeNames = None,
    ontology: options.Ontology = None,
    ways: Annotated[int | None, Option(min=1, help="Draw so many types for each task.")] = None,
    tasks: Annotated[int, Option(min=1, help="How many tasks to draw.")] = 1,
    seeds: Annotated[int, Option(min=1, help="How many runs of each task.")] = 1,
    tuning: options.Tuning = True,
    plot: Annotated[str | None, Option(metavar="FILE", help="A PNG, SVG or PDF to draw.")] = None,
    as_json: options.AsJson = False,
    wandb: options.Wandb = False,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Replay the labelling loop with gold labels, and compare strategies."""
    budgets = [part.strip() for part in words.split(",") if part.strip()]
    if not all(part.isdecimal() and int(part) for part in budgets):
        raise InputError(f"--words takes budgets such as 250,500,1000, not {words!r}")
    if recipe is not None and model != options.DEFAULT_MODEL:
        raise InputError("give --model or --recipe, not both")
    check_output(plot, pool, test, ontology, model, recipe)
    if plot is not None:
        from metal.simulation import plot as pictures

        pictures.picture_format(plot)
    texts = stream(pool, **reading), stream(test, **reading)
    learner = metal.Model.load(model, device) if recipe is None else metal.load_config(recipe)
    curves = metal.simulate(
        learner,
        *texts,
        strategies,
        map(int, budgets),
        types=chosen_types(types, ontology),
        ways=ways,
        tasks=tasks,
        seeds=seeds,
        step=step,
        tuned=tuning,
        device=device,
    )
    summary = curves.to_json()
    output.report_overlap(curves.overlap)
    (output.print_json if as_json else output.print_curves)(summary)
    if plot is not None:
        pictures.plot(curves, plot)
    if wandb:
        config = learner.config if isinstance(learner, metal.Model) else learner
        with output.tracking("simulate", config) as tracker:
            for at, budget in enumerate(curves.budgets):
                named = summary["strategies"].items()
                tracker.log({f"f1/{name}": curve["f1"][at] for name, curve in named}, budget)
            rows = ((one.strategy, one.run, one.words, one.f1) for one in curves.points)
            tracker.log_table("simulate/points", ("strategy", "run", "words", "f1"), rows)
