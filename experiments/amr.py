"""What AMR graphs add to the matcher, on the model-made sentences of `amr.yaml`."""

import re
from dataclasses import replace
from pathlib import Path

import yaml
from common import header, row
from events import COLUMNS, RANKS, with_settings, with_structure

from episodes import Event, Record, Span


def labelled(marked: str, graph: str) -> Record:
    text, spans = "", []
    for plain, label, phrase in re.findall(r"([^[]+)|\[(\w+) ([^]]+)\]", marked):
        spans += [Span(len(text), len(text) + len(phrase), label)] if label else []
        text += plain + phrase
    [trigger], roles = ([s for s in spans if s.label.istitle() == own] for own in (True, False))
    event = Event(trigger.start, trigger.end, trigger.label, None, tuple(roles))
    return Record(text, fields={"amr": graph}).with_events([event])


def main() -> None:
    made = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    records = [labelled(*one) for one in made["sentences"].items()]
    keys = {"Hit@1": RANKS["Hit@1"], "role": RANKS["role"], "argument": COLUMNS["argument"]}
    header("", *keys)
    tagger = with_settings(with_structure(), matches_roles=True).adapt((), made["types"])
    for title, own in {"graphs": records, "none": [replace(r, fields={}) for r in records]}.items():
        found = tagger.evaluate(own).events
        row(title, *(found.headlines[key] for key in keys.values() if found))


if __name__ == "__main__":
    main()
