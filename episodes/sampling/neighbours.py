"""Episodes in which a type meets its near neighbours: a threat is no attack.

Among hundreds of types, one drawn at random is too easy to tell from the others.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from math import hypot, log
from random import Random

from episodes.ontology import Ontology
from episodes.sampling.natural import NaturalSampler
from episodes.text.sentences import Sentence

_NEIGHBOURS, _NEAR_SHARE = 8, 0.5


class NeighbourSampler(NaturalSampler):
    def __init__(self, sentences: Iterable[Sentence], ontology: Ontology, partly: bool) -> None:
        """If the sentences are only `partly` labelled, a word outside a span may be a mention."""
        super().__init__(sentences, {})
        self._partly = partly
        self._mentions: dict[str, set[str]] = defaultdict(set)
        for one in self._sentences:
            for span in one.spans:
                self._mentions[span.label].add(one.words[span.start].lower())
        features = {
            name: {*self._mentions[name], *_words(name, ontology[name], *ontology.roles[name])}
            for name in self._lineages
        }
        self.neighbours = nearest(features, _NEIGHBOURS)

    def _related(self, name: str, random: Random) -> str:
        return random.choice(self.neighbours[name] or [name])

    def _untargeted(self, names: Sequence[str], random: Random) -> int:
        if random.random() < _NEAR_SHARE:
            return random.choice(self._rows[self._related(random.choice(names), random)])
        return super()._untargeted(names, random)

    def _is_usable(self, row: int, names: Sequence[str]) -> bool:
        """Return False if it has an unlabelled word that is a mention of these types elsewhere."""
        if not self._partly:
            return True
        sentence = self._sentences[row]
        inside = {at for span in sentence.spans for at in range(span.start, span.end)}
        others = {word.lower() for at, word in enumerate(sentence.words) if at not in inside}
        return all(others.isdisjoint(self._mentions[name]) for name in names)


def nearest(features: Mapping[str, set[str]], count: int) -> dict[str, list[str]]:
    """Return for each name the others that share most features, by the cosine of their IDF."""
    holders = defaultdict(list)
    for name, own in features.items():
        for feature in own:
            holders[feature].append(name)
    weights = {one: log(len(features) / len(names)) for one, names in holders.items()}
    norms = {name: hypot(*map(weights.__getitem__, sorted(own))) for name, own in features.items()}
    found = {}
    for name, own in features.items():
        shared: Counter[str] = Counter()
        for feature in filter(weights.__getitem__, sorted(own)):
            others = (one for one in holders[feature] if one != name)
            shared.update({one: weights[feature] ** 2 / norms[one] for one in others})
        found[name] = nlargest(count, sorted(shared), key=shared.__getitem__)
    return found


def _words(*texts: str) -> list[str]:
    return re.findall(r"[^\W_]+", " ".join(texts).lower())
