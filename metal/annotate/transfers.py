"""The page's uploads and downloads, kept in memory so that no copy of the text is left on disk."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from logging.handlers import BufferingHandler
from zipfile import ZIP_DEFLATED, ZipFile

from episodes.files import as_text, drafting
from episodes.formats.options import ReadOptions
from episodes.ontology import Ontology, describe
from episodes.reading import stream_file
from episodes.writing import output_format, write_to
from metal.annotate.project import Project

_MOST_MESSAGES = 1000


def import_labels(project: Project, name: str, content: bytes) -> tuple[int, list[str]]:
    """Return the number of records added, and what reading and importing had to say."""
    with _warnings() as said:
        added = project.add_labels(stream_file(BytesIO(content), name, ReadOptions()))
    return added, said


def typed_types(text: str) -> Ontology:
    """Each line has a name and, after a colon, a description; or else names and commas."""
    described: dict[str, str] = {}
    for line in text.replace("\uff1a", ":").splitlines():
        names, colon, description = line.partition(":")
        if names.strip(" ,"):
            described |= {names: description} if colon else describe(names)
    return describe(described)


def labels_file(project: Project, to: str) -> bytes:
    content = BytesIO()
    with as_text(content) as file:
        write_to(file, project.labelled(), output_format("-", to))
    return content.getvalue()


def tagger_archive(project: Project) -> bytes:
    content, tagger = BytesIO(), project.tagger()
    with drafting(project.store.path.with_name("download")) as folder:
        tagger.save(folder)
        with ZipFile(content, "w", ZIP_DEFLATED) as archive:
            for path in sorted(folder.rglob("*")):
                archive.write(path, "tagger" / path.relative_to(folder))
    return content.getvalue()


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Yield a list that afterwards holds the warnings that this thread logged."""
    handler, thread = BufferingHandler(_MOST_MESSAGES), threading.get_ident()
    handler.addFilter(lambda one: one.thread == thread and one.levelno >= logging.WARNING)
    said: list[str] = []
    loggers = list(map(logging.getLogger, ("metal", "episodes")))
    for logger in loggers:
        logger.addHandler(handler)
    try:
        yield said
        said += (one.getMessage() for one in handler.buffer)
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
