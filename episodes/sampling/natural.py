"""Episodes as users make them: so many sentences, whatever they hold, and no fixed K.

A task's types tend to occur together, some are rare or missing in its support, and a broad type
such as "person" may stand for all that its narrow ones in the task leave over.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from math import sqrt
from random import Random

from episodes.errors import InputError
from episodes.sampling.sampler import distinct
from episodes.sampling.taxonomy import lineage
from episodes.text.sentences import Episode, Sentence, count_types

_LEAST_SENTENCES = 4
_FOLLOW_CO_OCCURRENCE = 0.6
_BROAD_ODDS = (0, 0.25, 1)
_UNTARGETED_SHARES = (0.1, 0.3, 0.7)
# Nobody asks for "entity" or "abstraction".
_WIDEST_ANCESTOR = 1 / 8


class NaturalSampler:
    def __init__(self, sentences: Iterable[Sentence], parents: Mapping[str, Sequence[str]]) -> None:
        """`parents` gives the broader types of each type that has any."""
        self._sentences = distinct(sentences)
        counts = count_types(self._sentences)
        self._lineages = {label: lineage(label, parents) for label in sorted(counts)}
        self._rows: dict[str, list[int]] = defaultdict(list)
        mentions: Counter[str] = Counter()
        for row, sentence in enumerate(self._sentences):
            names = [name for span in sentence.spans for name in self._lineages[span.label]]
            mentions.update(names)
            for name in set(names):
                self._rows[name].append(row)
        widest = _WIDEST_ANCESTOR * counts.total()
        self._levels = {
            label: [
                name
                for level, name in enumerate(names)
                if len(self._rows[name]) >= _LEAST_SENTENCES
                and (level < 2 or mentions[name] <= widest)
            ]
            for label, names in self._lineages.items()
        }
        self._labels = [label for label, names in self._levels.items() if names]
        self._cumulative = list(accumulate(sqrt(counts[label]) for label in self._labels))
        self.types = sorted({name for names in self._levels.values() for name in names})
        self.skipped = [label for label, names in self._levels.items() if not names]
        if not self.types:
            raise InputError(f"no type is in {_LEAST_SENTENCES} sentences or more")

    def draw(self, random: Random, ways: int, support: int, query: int, open: bool) -> Episode:
        """Up to so many types and sentences. An open one also has sentences drawn for no type."""
        types = self._choose_types(ways, random)
        untargeted = random.choice(_UNTARGETED_SHARES) * open
        used: set[int] = set()
        query = min(query, len(self._sentences) // 2)
        asked = self._fill(types, query, untargeted, False, used, random)
        # A support that was chosen with care covers the types evenly, and wastes few sentences.
        careful = random.random() < 0.5
        shown = self._fill(types, support, untargeted / (1 + careful), careful, used, random)
        return Episode(tuple(types), shown, asked)

    def _choose_types(self, ways: int, random: Random) -> list[str]:
        types: list[str] = []
        odds = random.choice(_BROAD_ODDS)
        for _ in range(20 * ways):
            if types and random.random() < _FOLLOW_CO_OCCURRENCE:
                label = self._related(random.choice(types), random)
            else:
                label = random.choices(self._labels, cum_weights=self._cumulative)[0]
            if levels := self._levels[label]:
                name = random.choices(levels, [1, *[odds] * (len(levels) - 1)])[0]
                types += [name] * (name not in types)
            if len(types) == ways:
                break
        return types

    def _related(self, name: str, random: Random) -> str:
        """Return a label that a task with this type may well have too."""
        return random.choice(self._sentences[random.choice(self._rows[name])].spans).label

    def _untargeted(self, names: Sequence[str], random: Random) -> int:
        """Return the row of a sentence that is drawn for none of these types."""
        return random.randrange(len(self._sentences))

    def _is_usable(self, row: int, names: Sequence[str]) -> bool:
        return True

    def _labelled(self, sentence: Sentence, types: Sequence[str]) -> Sentence:
        """Return it with each span under the nearest of the types that it falls under."""
        lineages = {span.label: self._lineages[span.label] for span in sentence.spans}
        pairs = ((old, new) for old, names in lineages.items() for new in reversed(names))
        return sentence.relabelled({old: new for old, new in pairs if new in types})

    def _fill(
        self,
        names: Sequence[str],
        count: int,
        untargeted: float,
        even: bool,
        used: set[int],
        random: Random,
    ) -> tuple[Sentence, ...]:
        weights = [sqrt(len(self._rows[name])) for name in names]
        mentions: Counter[str] = Counter()
        chosen: list[Sentence] = []
        for _ in range(3 * count):
            if random.random() < untargeted:
                row = self._untargeted(names, random)
            else:
                name = (
                    min(names, key=mentions.__getitem__)
                    if even
                    else random.choices(names, weights)[0]
                )
                row = random.choice(self._rows[name])
                mentions[name] += row in used  # so that a type that has run out is left alone
            if row not in used and len(chosen) < count and self._is_usable(row, names):
                used.add(row)
                chosen.append(self._labelled(self._sentences[row], names))
                mentions.update(span.label for span in chosen[-1].spans)
        return tuple(chosen)


def relabelled(sentences: Iterable[Sentence], labels: Mapping[str, str]) -> tuple[Sentence, ...]:
    return tuple(sentence.relabelled(labels) for sentence in sentences)
