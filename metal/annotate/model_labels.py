"""The labelling loop, with a language model answering in the place of a person."""

import logging
import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from episodes.errors import InputError
from episodes.files import StrPath, create_private
from episodes.ontology import Ontology, Types, describe
from episodes.parsing import to_json
from episodes.reading import Texts, as_records, read
from episodes.text.records import MODEL_LABELLED, Record, Records
from episodes.text.sentences import text_key
from episodes.text.units import find_units
from metal import bundled
from metal.annotate.answers import LABELLED_BY, MODEL_PREFIX, Answer, Kind
from metal.annotate.editing import StoredProject
from metal.annotate.language_model import LanguageModel
from metal.model import Model
from metal.runtime.progress import progress_bar
from metal.selection.pools import EmptyPoolError

log = logging.getLogger(__name__)

_FIRST_ROUND_WORDS, _MOST_FAILURES = 200, 3


@dataclass
class _Destination:
    model: Model
    types: Ontology
    known: list[Record]
    """Those that the language model has answered are marked, and may be unlabelled."""
    save: Callable[[Record], None]
    spent: int
    """The words that a language model has been sent."""


def label(
    pool: Texts,
    types: Types | None = None,
    *,
    llm: str,
    llm_model: str,
    words: int = 1000,
    out: StrPath | None = None,
    project: StrPath | None = None,
    model: StrPath | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Records:
    """Send the sentences that `bald` picks to the endpoint `llm`, and return the model-labelled.

    Each answer is saved at once, in the file `out` or in `project`, and counts towards the budget
    of `words` in later runs too.
    """
    if (out is None) == (project is None):
        raise InputError("give either --out FILE or --project DIR")
    texts, author = list(as_records(pool, labels=False)), MODEL_PREFIX + llm_model
    if project is not None:
        place = _in_project(project, types, model, device, author)
    else:
        place = _in_file(Path(out or ""), types, model, device)
    with closing(LanguageModel(llm, llm_model, place.types, bool(place.model.events))) as labeller:
        failures = answered = 0
        with progress_bar("Labelling words", max(words - place.spent, 0)) as advance:
            while picks := _next_round(place, texts, words, seed):
                for pick in picks:
                    marks = {LABELLED_BY: [author], MODEL_LABELLED: True}
                    record = labeller.label(replace(pick, fields={**pick.fields, **marks}))
                    place.save(record)
                    place.known.append(record)
                    place.spent += _size(record)
                    advance(_size(record))
                    answered, failures = answered + 1, failures + (record.labels is None)
                    if failures >= max(_MOST_FAILURES, answered / 2):
                        raise InputError(
                            f"{failures} of {answered} replies from {llm_model} held no list of "
                            "mentions in JSON; try a larger model"
                        )
    if failures:
        log.warning("Sentences left unlabelled, as the reply held no list in JSON: %d", failures)
    if labeller.dropped:
        log.warning("Mentions dropped, as the text or the types lack them: %d", labeller.dropped)
    return Records(one for one in place.known if one.labels is not None and one.is_model_labelled)


def _next_round(place: _Destination, pool: list[Record], words: int, seed: int) -> list[Record]:
    """Rounds grow, since each goes over the whole pool."""
    if (left := words - place.spent) <= 0:
        return []
    labelled = [one for one in place.known if one.labels is not None]
    skipped = {text_key(one.text): _size(one) for one in place.known if one.labels is None}
    size = min(left, max(_FIRST_ROUND_WORDS, place.spent // 2))
    for budget in sorted({size, left}):
        try:
            budget += sum(skipped.values())
            picks = place.model.select(pool, place.types, labelled, words=budget, seed=seed)
        except EmptyPoolError:
            return []
        fresh, room = [], left
        for one in picks:
            if text_key(one.text) not in skipped and _size(one) <= room:
                fresh.append(one)
                room -= _size(one)
        if fresh:
            return fresh
    return []


def _in_file(path: Path, types: Types | None, model: StrPath | None, device: str) -> _Destination:
    if path.suffix.lower() != ".jsonl":
        raise InputError(
            "--out must end in .jsonl, since it is added to; `metal convert` changes it"
        )
    described, content = describe(types or ()), path.read_bytes() if path.exists() else b""
    known = list(read(path, format="jsonl", encoding="utf-8-sig")) if content.strip() else []
    base, start = Model.load(model or bundled.DEFAULT, device), "\n" * (content[-1:] not in b"\n")
    create_private(path)

    def save(record: Record) -> None:
        nonlocal start
        with path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(start + to_json(record.with_entities_apart(entities).to_json()) + "\n")
            file.flush()
            os.fsync(file.fileno())
        start = ""

    entities = described.entities.names
    spent = sum(_size(one) for one in known if one.is_model_labelled)
    return _Destination(base, described, known, save, spent)


def _in_project(
    folder: StrPath, types: Types | None, model: StrPath | None, device: str, author: str
) -> _Destination:
    given = Ontology({}) if types is None else describe(types)
    project = StoredProject(folder, given, model, device, is_labelling=True, labeller="")
    snapshot = project.store.snapshot()
    described, texts = describe(snapshot.described), snapshot.texts.values()
    spent = sum(_size(one.record) for own in texts for one in own.log if one.kind is Kind.MODEL)

    def save(record: Record) -> None:
        project.add_answer(Answer(uuid4().hex, record, author, Kind.MODEL), described)

    return _Destination(project.model, described, [one.credited() for one in texts], save, spent)


def _size(record: Record) -> int:
    return sum(1 for _ in find_units(record.text, 0, len(record.text)))
