"""The episodes that a run trains on and is judged by."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random

from episodes.errors import InputError, listing
from episodes.sampler import Sampler, TypeIndex
from episodes.sentences import Episode, Sentence
from metal.config import DevConfig, EpisodesConfig
from metal.training.corpora import Corpus

log = logging.getLogger(__name__)


class TrainingEpisodes:
    """Episodes of every shape that the config asks for and a corpus can fill."""

    def __init__(self, corpora: Sequence[Corpus], config: EpisodesConfig) -> None:
        self.config = config
        self._samplers: list[Sampler] = []
        self._weights: list[float] = []
        self._word_weights: dict[tuple[str, ...], list[float]] = {}
        for corpus in corpora:
            self._word_weights |= corpus.word_weights()
            shares = self._fillable(corpus)
            self._samplers += shares
            total = sum(shares.values())
            self._weights += [corpus.config.weight * share / total for share in shares.values()]

    def draw(self, random: Random) -> Episode:
        episode = self._draw_whole(random)
        if random.random() >= self.config.missing:
            return episode
        # A user's first rounds have types with a name and no example.
        missing = set(random.sample(episode.types, random.randint(1, len(episode.types))))
        support = (one for one in episode.support if missing.isdisjoint(s.label for s in one.spans))
        return replace(episode, support=tuple(support))

    def word_weights(self, sentences: Iterable[Sentence]) -> list[float]:
        rows = (self._word_weights.get(one.words, [1.0] * len(one.words)) for one in sentences)
        return [weight for row in rows for weight in row]

    def _draw_whole(self, random: Random) -> Episode:
        # A shape that is only just possible may fail by chance, which must not end a run.
        *tries, last = random.choices(self._samplers, self._weights, k=10)
        for sampler in tries:
            with suppress(InputError):
                return sampler.draw(random)
        return last.draw(random)

    def _fillable(self, corpus: Corpus) -> dict[Sampler, float]:
        config, index = self.config, TypeIndex(corpus.sentences)
        kinds = [kind for kind in ((False, 1 - config.open), (True, config.open)) if kind[1]]
        shares: dict[Sampler, float] = {}
        refusals: dict[str, None] = {}
        for ways, shots, (is_open, share) in product(config.ways, config.shots, kinds):
            try:
                sampler = Sampler(index, ways, shots, queries=config.queries, open=is_open)
                sampler.draw(Random(0))
                shares[sampler] = share
            except InputError as error:
                refusals[str(error)] = None
        name = corpus.config.path
        if not shares:
            raise InputError(
                f"{name}: {next(iter(refusals))}; see episodes.ways and episodes.shots"
            )
        if refusals:
            log.warning(
                "%s: skipping %d shapes of episode; %s", name, len(refusals), next(iter(refusals))
            )
        for shots, rare in {one.shots: one.skipped for one in shares if one.skipped}.items():
            log.warning(
                "%s: skipping types too rare for %d shots: %s", name, shots, listing(rare, 100)
            )
        return shares


def dev_episodes(corpora: Sequence[Corpus], config: DevConfig) -> list[Episode]:
    """The same for every seed. There are fewer of more shots, so each shape has equal weight."""
    episodes: list[Episode] = []
    for corpus, shots in product(corpora, config.shots):
        count = max(config.episodes * min(config.shots) // shots, 1)
        try:
            episodes += Sampler(corpus.sentences, config.ways, shots, open=config.open).episodes(
                count
            )
        except InputError as error:
            raise InputError(f"{corpus.config.path}: {error}; see dev.ways and dev.shots") from None
    return episodes
