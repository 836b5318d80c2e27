"""Guessed labels for the types that a sentence was not checked for.

Such a sentence is full evidence for its other types. But taking all of its unlabelled words for O
would teach the model that the unchecked types never occur.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import torch

from episodes.ontology import Ontology
from episodes.text.sentences import Sentence, Span, in_order
from metal.encoders.vectors import WordVectors
from metal.inference.extractor import Extractor
from metal.learners.base import Learner
from metal.learners.breadth import type_weights
from metal.learners.prototypical import Prototypical
from metal.learners.term_examples import term_examples
from metal.network.features import FeatureStore
from metal.network.support import Support


def completed_support(
    learner: Learner,
    sentences: Sequence[Sentence],
    types: Ontology,
    vectors: WordVectors,
    with_terms: bool = False,
) -> Support:
    """Return the support, with each type guessed from the sentences that were checked for it.

    With no mention at all, a model that has learned from names alone also weighs the types.
    `with_terms` adds examples of any terms, which a round of selection has no time for.
    """
    by_rows: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for name in sorted(types.keys() & set().union(*(one.unchecked for one in sentences))):
        by_rows[tuple(at for at, one in enumerate(sentences) if name in one.unchecked)].add(name)
    guesses: dict[int, list[Span]] = defaultdict(list)
    features = FeatureStore(learner.network, vectors)
    for rows, names in by_rows.items():
        checked = [one for one in sentences if names.isdisjoint(one.unchecked)]
        with torch.no_grad():
            predictor = learner.adapt(support := Support.of(checked, types, vectors))
        found = Extractor(predictor, support.decoding).extract(
            features, [sentences[r] for r in rows]
        )
        for row, spans in zip(rows, found, strict=True):
            guesses[row] += (span for span in spans if span.label in names)
    completed = [
        _with(one, guesses[at]) if at in guesses else one for at, one in enumerate(sentences)
    ]
    made_up = term_examples(completed, types) if with_terms else ()
    support = Support.of(completed, types, vectors, made_up)
    reads_names = isinstance(learner, Prototypical) and learner.network.config.names_threshold
    if support.mentions or len(types) < 2 or not reads_names:
        return support
    weights = type_weights(learner, support.types, vectors)
    return replace(support, decoding=replace(support.decoding, weights=weights))


def _with(sentence: Sentence, guesses: list[Span]) -> Sentence:
    spans = list(sentence.spans)
    for guess in sorted(guesses, key=lambda one: -(one.score or 0)):
        if not any(map(guess.overlaps, spans)):
            spans.append(guess)
    return replace(sentence, spans=in_order(spans))
