"""Commands that take a tagger to where it is needed."""

import logging
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

import metal
from metal.cli import options

log = logging.getLogger(__name__)


def pack(
    tagger: Annotated[str, Argument(metavar="TAGGER")],
    *,
    out: Annotated[str, Option(metavar="FOLDER", help="The folder to write.")],
    pool: Annotated[
        str | None,
        Option(metavar="FILE", help="Text like that which it will tag, to prune the encoder to."),
    ] = None,
    threshold: options.Threshold = None,
) -> None:
    """Write a tagger as ONNX graphs, which need neither torch nor a download."""
    from metal.storage import folders

    folders.check_destination(out, folders.PACKED)
    options.check_apart(out, tagger, pool)
    texts = None if pool is None else metal.stream(pool, labels=False)
    own = metal.Tagger.load(tagger, "cpu")
    own.with_thresholds(options.thresholds(threshold, own.types)).pack(out, texts)
    log.info("Saved the packed tagger to %s", out)


def serve(
    tagger: Annotated[str, Argument(metavar="TAGGER")],
    *,
    host: options.Host = "127.0.0.1",
    port: Annotated[
        int | None, Option(min=0, max=65535, help="By default 8643, or another if it is taken.")
    ] = None,
    threshold: options.Threshold = None,
    device: options.Device = "auto",
) -> None:
    """Tag over HTTP: POST {"texts": [...]} to /tag."""
    with suppress(KeyboardInterrupt):
        metal.serve(options.chosen_tagger(tagger, device, False, threshold), host, port, _announce)


def _announce(address: str) -> None:
    log.info("This address shows the API. Ctrl-C stops the server.")
    print(address, flush=True)
