"""Schema-Guided Dialogue: a sample of each service's turns, and its slots' descriptions."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from corpora.files import download, write_json, write_records
from episodes import Record, Span

SOURCE = (
    "google-research-datasets/dstc8-schema-guided-dialogue",
    "e852981ae34990f4358979625854259302feaa78",
)
FILES = {"train": 127, "dev": 20, "test": 34}
WITH_SLOTS, WITHOUT_SLOTS = 400, 80


def build(folder: Path) -> None:
    services: dict[str, dict[str, Record]] = defaultdict(dict)
    described = {}
    for split, count in FILES.items():
        for service in _load(f"{split}/schema.json"):
            described[service["service_name"]] = service["slots"]
        for number in range(1, count + 1):
            for turn in _turns(_load(f"{split}/dialogues_{number:03}.json")):
                services[turn.fields["service"]].setdefault(turn.text, turn)
    records, types, random = [], {}, Random(0)
    for name, by_text in sorted(services.items()):
        turns = random.sample(list(by_text.values()), len(by_text))
        labelled = [one for one in turns if one.spans][:WITH_SLOTS]
        records += labelled + [one for one in turns if not one.spans][:WITHOUT_SLOTS]
        used = {span.label for one in labelled for span in one.spans or ()}
        types[name] = {s["name"]: s["description"] for s in described[name] if s["name"] in used}
    write_records(records, folder / "train.jsonl.gz")
    write_json(types, folder / "types.json")


def _load(path: str) -> Any:
    return json.loads(download(*SOURCE, path).read_bytes())


def _turns(dialogues: list[Any]) -> Iterator[Record]:
    for turn in (turn for dialogue in dialogues for turn in dialogue["turns"]):
        # A turn about two services would have the other's slots unlabelled.
        if len(turn["frames"]) == 1:
            frame = turn["frames"][0]
            spans = (
                Span(one["start"], one["exclusive_end"], one["slot"]) for one in frame["slots"]
            )
            yield Record(turn["utterance"], fields={"service": frame["service"]}).with_spans(spans)
