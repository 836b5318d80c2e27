"""Events of GENEVA's 23 test types, with no example and with a few, and of FewFC's 5 new types."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import batched
from random import Random
from statistics import fmean
from typing import Any

import torch
from common import data, header, row, run, sentences, trained
from torch.nn import functional

import metal
from episodes import Episode, Record, Sampler, Sentence, Span
from episodes.files import StrPath
from episodes.ontology import Ontology
from episodes.scoring.events import EventScores
from episodes.text.events import Given
from episodes.text.records import to_characters, touched_words
from metal.config import EventsConfig, WordsConfig
from metal.encoders.vectors import WordVectors
from metal.network.support import name_sentence

TEST, EPISODES, SEEDS, LINE = "geneva/test.jsonl", 40, 3, 60
COLUMNS = {
    "trigger identification": "trigger_identification_f1",
    "trigger": "trigger_classification_f1",
    "argument identification": "argument_identification_f1",
    "argument": "argument_classification_f1",
    "argument, gold triggers": "argument_classification_with_gold_triggers_f1",
}
RANKS = {f"Hit@{k}": f"hit_at_{k}" for k in (1, 3, 5)} | {"role": "role_accuracy"}


def ontology(split: str = "test") -> Ontology:
    return metal.read_ontology(data(f"geneva/{split}.ontology.json"))


def names_of(types: Ontology) -> Ontology:
    return Ontology(dict.fromkeys(types, ""), {n: dict.fromkeys(types.roles[n], "") for n in types})


def scores(model: metal.Model, episodes: Iterable[Episode], keys: Iterable[str]) -> list[float]:
    events = model.evaluate(episodes, tuned=False).events
    return [events.headlines[key] for key in keys] if events else []


def whole(types: Ontology, support: Sequence[Sentence], test: Sequence[Sentence]) -> list[Episode]:
    return [types.given_to(Episode(tuple(types), tuple(support), tuple(test)))]


def untrained_cosine(types: Ontology, test: Sequence[Sentence]) -> list[float]:
    """MiniLM's likeness of a trigger's or an argument's text to each name and description."""
    vectors = WordVectors(WordsConfig(layers=(6,)), torch.device("cpu"))

    def rank(words: tuple[str, ...], choices: dict[str, str], right: str) -> int:
        texts = [Sentence(words), *(name_sentence(*entry) for entry in choices.items())]
        means = [one.float().mean(0) for one in vectors.phrases(texts)]
        own, *others = functional.normalize(torch.stack(means))
        cosines = torch.stack(others) @ own
        return int((cosines > cosines[list(choices).index(right)]).sum())

    events = [(one.words, event) for one in test for event in one.events]
    ranks = [rank(words[e.start : e.end], types, e.label) for words, e in events]
    roles = [
        rank(words[one.start : one.end], types.roles[e.label], one.label)
        for words, e in events
        for one in e.arguments
    ]
    hits = [100 * fmean(one < most for one in ranks) for most in (1, 3, 5)]
    return [*hits, 100 * fmean(one == 0 for one in roles)]


def with_settings(folder: StrPath, **settings: float) -> metal.Model:
    """The same weights, under other `events` settings."""
    model = metal.Model.load(folder)
    if events := model.events:
        own = EventsConfig.model_validate(events.config.model_dump() | settings)
        events.config = events.matcher.config = own
    return model


def with_structure() -> StrPath:
    """Only its matcher differs from the bundled model's."""
    return run("events", "events.structure=true")


def zero_shot() -> None:
    model, types, test = metal.Model.load("events"), ontology(), sentences(TEST)
    keys = [*RANKS.values(), *COLUMNS.values()]
    header("", *RANKS, *COLUMNS)
    row("untrained MiniLM cosine", *untrained_cosine(types, test), *[""] * len(COLUMNS))
    row("`events`", *scores(model, whole(types, (), test), keys))
    row("with no descriptions", *scores(model, whole(names_of(types), (), test), keys))


def ablation() -> None:
    """On the dev types, with descriptions and then with names alone."""
    types, dev = ontology("dev"), sentences("geneva/dev.jsonl")

    def scored(model: metal.Model, own: Ontology, given: Given, key: str) -> float:
        extractor: Any = model.adapt((), own).extractor
        extractor = extractor if given is Given.TYPES else replace(extractor, roles={})
        tally, found = EventScores(), extractor.starting_from(given).extract(model.features(), dev)
        for sentence, events in zip(dev, found, strict=True):
            tally.add(given, sentence.events, events)
        return tally.headlines[key]

    both = (types, names_of(types))
    measures = {"hit_at_1": Given.TRIGGERS, COLUMNS["trigger"]: Given.NOTHING}
    header("", "Hit@1", "trigger", "Hit@1, names alone", "trigger, names alone")
    for title, model in {
        "the tagger alone": with_settings("events", trust=0),
        "with the cosines": with_settings("events", type_share=0),
        "with the CNN on the trigger alone: `events`": with_settings("events"),
        "with the CNN on its tuples": with_settings(with_structure()),
    }.items():
        row(title, *(scored(model, one, g, key) for one in both for key, g in measures.items()))
    header("", "argument, gold triggers")
    for title, is_heard in {"the tagger alone: `events`": False, "with the matcher": True}.items():
        model = with_settings("events", matches_roles=is_heard)
        row(title, scored(model, types, Given.TYPES, COLUMNS["argument, gold triggers"]))


def false_alarms() -> None:
    """On running text in which no event of a test type is labelled."""
    model, types, others = (
        metal.Model.load("events"),
        ontology(),
        sentences("geneva/no-event.jsonl"),
    )
    examples = Sampler(sentences(TEST), len(types), 5).draw(Random(0)).support
    header("examples of each type", "sentences with a false alarm, %")
    for shots, support in {0: (), 5: examples}.items():
        [episode] = whole(types, support, others)
        row(shots, 100 * fmean(map(bool, model.predict(episode))))


def few_shot() -> None:
    drawn = Sampler(sentences(TEST), 5, 5).episodes(EPISODES)
    episodes = list(map(ontology().given_to, drawn))
    header("", *COLUMNS)
    row("`events`", *scores(metal.Model.load("events"), episodes, COLUMNS.values()))


def baselines() -> None:
    drawn = Sampler(sentences(TEST), 5, 5).episodes(EPISODES)
    episodes = list(map(ontology().given_to, drawn))
    short = ("train.steps=300", "events.argument_steps=500", "events.matcher_steps=1")
    header("", *COLUMNS)
    nnshot = trained("geneva", "learner.name=nnshot", "events.trust=0", *short)
    row("NNShot", *scores(nnshot, episodes, COLUMNS.values()))


def worth() -> None:
    """All 23 types at once, from random sentences of one half of the file, on the other half."""
    model, types = metal.Model.load("events"), ontology()
    shuffled = Random(0).sample(everything := sentences(TEST), len(everything))
    pool, test = shuffled[::2], shuffled[1::2]
    # A tagger that learns from labels alone has no names to go by.
    codes = {name: f"t{number}" for number, name in enumerate(types)}
    nameless = Ontology(dict.fromkeys(codes.values(), ""))
    header("labelled sentences", "labels alone", "labels and ontology")
    row(0, "", model.evaluate(whole(Ontology(types), (), test)).f1)
    triggers, coded = replace(model, events=None), [one.relabelled(codes) for one in test]
    for size in (10, 25, 50, 100):
        supports = [Random(seed).sample(pool, size) for seed in range(SEEDS)]
        alone = (whole(nameless, [s.relabelled(codes) for s in one], coded) for one in supports)
        both = (whole(Ontology(types), one, test) for one in supports)
        row(
            size,
            fmean(triggers.evaluate(one).f1 for one in alone),
            fmean(model.evaluate(one).f1 for one in both),
        )


def untidy(name: str = "events", split: str = "test") -> None:
    """From 40 sentences, on 200 others as a PDF would give them: in wrapped paragraphs."""
    types = metal.read_ontology(data(f"geneva/{split}.ontology.json"))
    records = Random(0).sample(metal.read(data(f"geneva/{split}.jsonl")), 240)
    paragraphs = [as_from_a_pdf(own) for own in batched(records, 4, strict=True)]
    tagger = metal.Model.load(name).adapt(paragraphs[:10], types)
    found = tagger.evaluate(paragraphs[10:]).events
    header("", *COLUMNS)
    row(f"`{name}`, untidy", *(found.headlines[key] for key in COLUMNS.values() if found))


def as_from_a_pdf(records: Sequence[Record]) -> Record:
    """Return them as one text with ligatures, in lines whose last long word is hyphenated."""
    text, events, line = "", list[Span](), 0
    for record in records:
        places = []
        for word in record.tokens or ():
            word = word.replace("fi", "\ufb01").replace("fl", "\ufb02")
            text += "" if word in ".,;:" else " "
            if len(text) - line > LINE and len(word) > 6:
                word, line = f"{word[:4]}-\n{word[4:]}", len(text) + 6
            places.append((len(text), len(text := text + word)))
        events += to_characters(touched_words(record.events or (), record.extents or ()), places)
    return Record(text).with_events(events)


def fewfc() -> None:
    sample = Random(0).sample(sentences("fewfc/new-test.jsonl"), 500)
    header("", *COLUMNS)
    model, episodes = metal.Model.load("events-zh"), Sampler(sample, 5, 5).episodes(40)
    row("`events-zh`", *scores(model, episodes, COLUMNS.values()))


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        one.__name__: one
        for one in (zero_shot, ablation, false_alarms, few_shot, baselines, worth, untidy, fewfc)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
