"""Commands for the labelling page and its projects."""

import logging
from contextlib import suppress
from typing import Annotated, Any

from typer import Argument, Option

import metal
from episodes import InputError, Scheme, read, stream
from metal.cli import options, output
from metal.cli.options import ReadArguments, chosen_types, with_reading

log = logging.getLogger(__name__)

ProjectModel = Annotated[
    str | None,
    Option("--model", metavar="MODEL", help="By default, the project's own, which starts as en."),
]


@with_reading
def annotate(
    pool: Annotated[
        str | None, Argument(metavar="[POOL]", help="The text to label. Or upload it on the page.")
    ] = None,
    *,
    project: Annotated[
        str, Option(metavar="DIR", help="Where the labels are kept, or resumed.")
    ] = "metal-project",
    types: options.TypeNames = None,
    ontology: options.Ontology = None,
    labelled: Annotated[str | None, Option(metavar="FILE", help="Labels to import.")] = None,
    overlap: Annotated[
        float | None, Option(metavar="SHARE", help="The share that two people label. At first 0.1.")
    ] = None,
    model: ProjectModel = None,
    host: options.Host = "127.0.0.1",
    port: Annotated[
        int | None, Option(min=0, max=65535, help="By default 8642, or another if it is taken.")
    ] = None,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Label in the browser: the model chooses and drafts, and you correct."""
    asked = chosen_types(types, ontology)
    texts = None if pool is None else stream(pool, **reading, labels=False)
    imported = None if labelled is None else read(labelled)
    from metal.annotate.server import USUAL_PORT, application
    from metal.web.serving import listen, serve

    with (
        listen(host, port, USUAL_PORT) as listener,
        metal.Project(
            project, texts, asked, model=model, overlap=overlap, create=True, device=device
        ) as opened,
        suppress(KeyboardInterrupt),
    ):
        if imported is not None:
            log.info("Imported %d new labelled records", opened.add_labels(imported))
        if not opened.needs:
            opened.status()
        serve(application(opened), "/api/", listener, _announce)


@with_reading
def label(
    pool: Annotated[str, Argument(metavar="POOL", help="The text to choose from.")],
    *,
    llm: Annotated[
        str, Option(metavar="URL", help="An OpenAI-compatible endpoint, which is sent the picks.")
    ],
    llm_model: Annotated[str, Option(metavar="NAME", help="The model that is to answer there.")],
    types: options.TypeNames = None,
    ontology: options.Ontology = None,
    words: Annotated[
        int, Option(min=1, help="The most words to have labelled, with those of earlier runs.")
    ] = 1000,
    out: Annotated[str | None, Option(metavar="FILE", help="JSON Lines, to add to.")] = None,
    project: Annotated[
        str | None, Option(metavar="DIR", help="Or: a project, to review in.")
    ] = None,
    model: ProjectModel = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    reading: ReadArguments,
) -> None:
    """Have a language model label the sentences most worth labelling. Its key is METAL_LLM_KEY."""
    options.check_output(out, pool, ontology, model)
    asked, texts = chosen_types(types, ontology), stream(pool, **reading, labels=False)
    settings: dict[str, Any] = {"words": words, "model": model, "seed": seed, "device": device}
    own = metal.label(
        texts, asked, llm=llm, llm_model=llm_model, out=out, project=project, **settings
    )
    log.info("%s has %d model-labelled sentences", out or project, len(own))


def export(
    project: Annotated[str, Argument(metavar="PROJECT", help="A folder of `metal annotate`.")],
    *,
    out: options.OutOrPrint = None,
    to: options.To = None,
    to_scheme: options.ToScheme = Scheme.BIO,
    tagger: Annotated[
        str | None, Option(metavar="FOLDER", help="Adapt a tagger, and write it here.")
    ] = None,
    model: ProjectModel = None,
    device: options.Device = "auto",
) -> None:
    """Write a project's labels, or the tagger that they give."""
    options.check_records_output(out, to, f"{project}/project.sqlite", model, tagger)
    if tagger is not None:
        options.check_apart(tagger, model)
    opened = metal.Project(project, model=model, device=device)
    if not opened.labelled():
        raise InputError(f"{project} has no labels yet")
    if out is not None or to is not None or tagger is None:
        output.put_records(opened.labelled(), out, to, to_scheme)
    if tagger is not None:
        opened.tagger().save(tagger)
        log.info("Saved the tagger to %s", tagger)


def _announce(address: str) -> None:
    log.info("Open this address to label. Ctrl-C stops the server; answers are saved at once.")
    print(address, flush=True)
