"""The episodes that a run trains on and is evaluated by."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import product
from math import sqrt
from random import Random

from episodes.errors import InputError, listing
from episodes.ontology import Ontology
from episodes.sampling.natural import NaturalSampler, relabelled
from episodes.sampling.neighbours import NeighbourSampler
from episodes.sampling.sampler import Sampler, TypeIndex
from episodes.text.sentences import Episode, count_types
from metal.config import Config, DevConfig
from metal.training.corpora import Corpus

log = logging.getLogger(__name__)

Draw = Callable[[Random], Episode]


class TrainingEpisodes:
    def __init__(self, corpora: Sequence[Corpus], config: Config) -> None:
        self.config, self._of_events = config.episodes, bool(config.events)
        self._names = [table for _, table in sorted(config.data.names.items())]
        self._styles: list[dict[str, tuple[str, ...]]] = [
            {name: (f"{name}: {text}",) for name, text in one.items()} for one in stylings(corpora)
        ]
        parents = {name: [one] for one, names in config.data.parents.items() for name in names}
        self._wordings: dict[str, list[str]] = {}
        self._draws: list[Draw] = []
        self._weights: list[float] = []
        for corpus in corpora:
            try:
                shares = (
                    self._natural(corpus, corpus.taxonomy.parents() or parents)
                    if self.config.sentences
                    else self._fillable(corpus)
                )
            except InputError as error:
                raise InputError(f"{corpus.config.path}: {error}") from None
            self._draws += shares
            total = sum(shares.values())
            self._weights += [corpus.config.weight * share / total for share in shares.values()]

    def draw(self, random: Random) -> Episode:
        episode = self._draw_whole(random)
        if random.random() < self.config.missing:
            # A user's first rounds have types with a name and no example.
            missing = set(random.sample(episode.types, random.randint(1, len(episode.types))))
            support = (one for one in episode.support if missing.isdisjoint(count_types([one])))
            episode = replace(episode, support=tuple(support))
        if random.random() < self.config.nameless and episode.support:
            codes = random.sample(_codes(max(self.config.ways)), len(episode.types))
            return _renamed(episode, dict(zip(episode.types, codes, strict=True)))
        is_described = self._styles and episode.types[0] in self._styles[0]
        tables = self._styles if is_described else self._names
        table = random.choice(tables) if tables else {}
        rows = {name: self._wordings.get(name) or table.get(name) for name in episode.types}
        return _renamed(episode, {name: random.choice(row) for name, row in rows.items() if row})

    def _draw_whole(self, random: Random) -> Episode:
        # A shape that is only just possible may fail by chance, which must not end a run.
        *tries, last = random.choices(self._draws, self._weights, k=10)
        for draw in tries:
            with suppress(InputError):
                return draw(random)
        return last(random)

    def _natural(self, corpus: Corpus, parents: Mapping[str, Sequence[str]]) -> dict[Draw, float]:
        """Return a way to draw from each of the corpus's groups that is large enough."""
        config, samplers = self.config, {}
        for group in corpus.groups:
            with suppress(InputError) if len(corpus.groups) > 1 else nullcontext():
                sampler = (
                    NeighbourSampler(group, corpus.ontology, corpus.config.partly_labelled)
                    if corpus.ontology and self._of_events
                    else NaturalSampler(group, parents)
                )
                samplers[sampler] = sqrt(len(group))
        if not samplers:
            raise InputError("none of its groups has a type with sentences enough")
        types = sorted({name for sampler in samplers for name in sampler.types})
        self._wordings |= corpus.taxonomy.wordings(types, corpus.sentences, Random(0))
        if not corpus.taxonomy and (skipped := [n for one in samplers for n in one.skipped]):
            log.warning("%s: skipping rare types: %s", corpus.config.path, listing(skipped, 100))

        def draw(sampler: NaturalSampler, random: Random) -> Episode:
            ways, size = random.choice(config.ways), random.choice(config.sentences)
            return sampler.draw(random, ways, size, config.queries, random.random() < config.open)

        return {partial(draw, sampler): share for sampler, share in samplers.items()}

    def _fillable(self, corpus: Corpus) -> dict[Draw, float]:
        """Every N-way K-shot shape that the config asks for and the corpus can fill."""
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
            raise InputError(f"{next(iter(refusals))}; see episodes.ways and episodes.shots")
        if refusals:
            log.warning(
                "%s: skipping %d shapes of episode; %s", name, len(refusals), next(iter(refusals))
            )
        for shots, rare in {one.shots: one.skipped for one in shares if one.skipped}.items():
            log.warning(
                "%s: skipping types too rare for %d shots: %s", name, shots, listing(rare, 100)
            )
        return {sampler.draw: share for sampler, share in shares.items()}


def stylings(corpora: Sequence[Corpus]) -> list[Ontology]:
    """The corpora's ontologies as users would write theirs: at length, briefly, or as names."""
    given = [corpus.ontology for corpus in corpora if corpus.ontology]
    described = {name: text for one in given for name, text in one.items()}
    roles = {
        name: {role: text for one in given for role, text in one.roles.get(name, {}).items()}
        for name in described
    }

    def styled(texts: Mapping[str, str], style: Callable[[str], str]) -> dict[str, str]:
        return {name: style(text) for name, text in texts.items()}

    styles = (str, lambda text: text.split(". ")[0].lower(), lambda _: "") if given else ()
    return [
        Ontology(styled(described, one), {name: styled(own, one) for name, own in roles.items()})
        for one in styles
    ]


def _codes(count: int) -> list[str]:
    """Names that say nothing, as those of many real label sets do."""
    return [f"{prefix}{number}" for prefix in ("t", "label ") for number in range(count)]


def is_named(episode: Episode) -> bool:
    return episode.types[0] not in _codes(100)


def _parsed(entry: str) -> tuple[str, str]:
    name, _, description = entry.partition(": ")
    return name, description


def _renamed(episode: Episode, entries: Mapping[str, str]) -> Episode:
    """A name that another type has taken gets a space after it, which no model reads."""
    labels, descriptions = {name: name for name in episode.types}, {}
    for old, entry in entries.items():
        name, description = _parsed(entry)
        while name != old and name in labels.values():
            name += " "
        labels[old], descriptions[name] = name, description
    support, query = (relabelled(part, labels) for part in (episode.support, episode.query))
    return Episode(tuple(labels.values()), support, query, descriptions)


def dev_episodes(corpora: Sequence[Corpus], config: DevConfig) -> list[Episode]:
    """The same for every seed. There are fewer of more shots, so each shape has equal weight."""
    episodes = [episode for corpus in corpora for episode in corpus.episodes[: config.episodes]]
    for corpus, shots in product((one for one in corpora if not one.episodes), config.shots):
        count = max(config.episodes * min(config.shots) // shots, 1)
        try:
            drawn = Sampler(corpus.sentences, config.ways, shots, open=config.open).episodes(count)
            episodes += map(corpus.ontology.given_to, drawn) if corpus.ontology else drawn
        except InputError as error:
            raise InputError(f"{corpus.config.path}: {error}; see dev.ways and dev.shots") from None
    return episodes
