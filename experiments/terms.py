"""Half of each type's distinct mentions in the pool as its terms, beside 250 labelled words."""

import argparse
from random import Random

from common import header, over_seeds, row
from field_suite import Domain, domain

import metal
from episodes import Scores, labelled_sentences
from episodes.ontology import Ontology, describe
from episodes.text.sentences import flattened
from episodes.text.windows import Cutting


def with_terms(task: Domain, seed: int) -> Ontology:
    spans, entries = [span for one in task.pool for span in one.spans or ()], {}
    for name, description in task.types.items():
        distinct = sorted({one.text for one in spans if one.label == name})
        terms = Random(seed).sample(distinct, len(distinct) // 2)
        entries[name] = {"description": description, "terms": terms}
    return describe(entries)


def list_alone(task: Domain, types: Ontology) -> float:
    """Return the best F1 of the longest matches: by units or by words, in any case or their own."""
    found = []
    for cutting in (Cutting("runs"), Cutting("words")):
        sentences = list(labelled_sentences(task.held, cutting))
        matches = list(map(types.lexicon.matches, sentences))
        for any_case in (False, True):
            kept = (flattened([m for m in own if any_case or m.is_verbatim]) for own in matches)
            (scores := Scores()).add_sentences(sentences, kept)
            found.append(scores.f1)
    return max(found)


def scores(model: metal.Model, task: Domain, words: int, seed: int) -> list[float]:
    support, types = task.support(words, seed), with_terms(task, seed)
    taggers = (model.adapt(support, one) for one in (task.types, types))
    return [list_alone(task, types), *(one.evaluate(task.held).f1 for one in taggers)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", nargs="*", default=["software", "lab-protocols"])
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--words", type=int, default=250)
    parser.add_argument("--seeds", type=int, default=3)
    given, model = parser.parse_args(), metal.Model.load("en")
    header("", "the list alone", "labels alone", "both")
    for name in given.domains:
        task = domain(name, given.split)
        row(name, *over_seeds(scores(model, task, given.words, s) for s in range(given.seeds)))


if __name__ == "__main__":
    main()
