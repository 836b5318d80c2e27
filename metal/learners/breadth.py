"""Which of a task's types are broader than others, going by their names alone.

A politician fits "person" as well as "politician", but whoever lists both means the narrower. A
model shows that one type is broader by tagging the other's name as it, and not the other way round.
"""

import numpy as np
import torch

from episodes.text.sentences import Sentence
from metal.encoders.vectors import WordVectors
from metal.learners.base import Learner
from metal.network.features import FeatureStore
from metal.network.support import Support, name_sentence

_BEFORE, _AFTER = ("they", "mentioned", "the"), ("again", ".")
_FLOOR, _STRENGTH = 0.01, 4


@torch.no_grad()
def type_weights(
    learner: Learner, types: tuple[str, ...], vectors: WordVectors
) -> tuple[float, ...]:
    """Return a weight up to 1 for each type, which is lower the more it takes in another."""
    names = (name_sentence(vectors.spaced_name(name)).words for name in types)
    sentences = [Sentence((*_BEFORE, *words, *_AFTER)) for words in names]
    features = FeatureStore(learner.network, vectors)
    words, layout = features.read(learner.network, sentences), features.layout(sentences)
    name_ends = np.array(layout.lengths) - len(_AFTER)
    fits = np.zeros((len(types), len(types)))  # [type, name]
    for own, name in zip(fits, types, strict=True):
        predictor = learner.adapt(Support.of((), {name: ""}, vectors))
        found = predictor.span_scores(words, layout, _FLOOR)
        rows, starts, ends = found.places.T
        # With its article or without.
        is_name = np.isin(len(_BEFORE) - starts, (0, 1)) & (ends == name_ends[rows])
        np.maximum.at(own, rows[is_name], found.probabilities[is_name, 0])
    return tuple(np.exp(-_STRENGTH * (fits - fits.T).max(1)).round(3).tolist())
