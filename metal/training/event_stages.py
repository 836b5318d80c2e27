"""What a model of events learns after its triggers: arguments, and then the matcher."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import starmap
from math import sqrt
from random import Random

import torch
from torch import Tensor, nn

from episodes.errors import InputError
from episodes.ontology import Ontology
from episodes.scoring.spans import Scores
from episodes.text.events import focused
from episodes.text.sentences import Episode, Sentence, Span
from metal.config import Config, EventsConfig
from metal.encoders.vectors import WordVectors
from metal.inference.extractor import Extractor
from metal.inference.matching import ANY_ROLE, Mention, with_candidates
from metal.learners import Learner
from metal.learners.events import EventLearner
from metal.model import Model
from metal.network.matcher import Likeness
from metal.network.structures import Structures, texts_of
from metal.network.support import Support, name_sentence
from metal.runtime.batching import by_words
from metal.training.corpora import Corpus
from metal.training.stages import TrainingStage
from metal.training.tasks import stylings

_SUPPORT_SIZES, _QUERIES, _ANY_ROLE_SHARE = (0, 0, 1, 2, 3, 5, 5, 8, 12), 8, 0.1
_LISTED, _MENTIONS, _UNLISTED_SHARE = (3, 8, 15, 25), 64, 0.3
_EVALUATIONS, _DEV_QUERIES = 4, 20
_FEWER_ROLES_SHARE, _MENTIONS_TO_STANDARDISE = 0.3, 2000


def event_stages(
    config: Config, seen: Sequence[Corpus], dev: Sequence[Corpus]
) -> list[TrainingStage]:
    if config.events is None:
        return []
    return [stage(config, config.events, seen, dev) for stage in (Arguments, MatcherStage)]


@torch.no_grad()
def fresh_event_learner(
    config: Config, triggers: Learner, vectors: WordVectors, seen: Sequence[Corpus]
) -> EventLearner | None:
    if config.events is None:
        return None
    mean, deviation = triggers.network.mean, triggers.network.deviation
    learner = EventLearner(config, config.events, len(mean)).to(vectors.device)
    learner.arguments.network.mean.copy_(mean)
    learner.arguments.network.deviation.copy_(deviation)
    if (top := learner.arguments.network.top) and (known := triggers.network.top):
        for name in ("marks", "mean", "deviation"):
            getattr(top, name).copy_(getattr(known, name))
    sample = [one for own in _mentions(seen).values() for one in own[:20]]
    sample = sample[:: len(sample) // _MENTIONS_TO_STANDARDISE + 1]
    mentions, types = Structures.of_mentions(sample, vectors), stylings(seen)[0]
    learner.matcher.standardise_by(mentions, Structures.of_types(types, vectors), triggers.network)
    return learner


class _OfEvents(TrainingStage):
    def __init__(
        self, config: Config, events: EventsConfig, seen: Sequence[Corpus], dev: Sequence[Corpus]
    ) -> None:
        super().__init__(config, seen, dev)
        self.steps = events.argument_steps if self.title == "arguments" else events.matcher_steps
        self.evaluate_every = max(self.steps // _EVALUATIONS, 1)
        self.seen, self.mentions, self.dev_mentions = seen, _mentions(seen), _mentions(dev)
        self.styles, self.dev_styles = stylings(seen), stylings(dev)[:1]

    def texts(self) -> Iterator[Sentence]:
        yield from (name_sentence(*role) for role in ANY_ROLE.items())
        for own in (*self.mentions.values(), *self.dev_mentions.values()):
            for sentence, event in own:
                yield from (sentence, sentence.part(event.start, event.end).with_spans())
        for ontology in (*self.styles, *self.dev_styles):
            for entries in (ontology, *ontology.roles.values()):
                yield from (one for entry in entries.items() for one in texts_of(*entry))


class Arguments(_OfEvents):
    """One episode a step, whose sentences are the events of one type and whose types its roles."""

    title = "arguments"

    def student(self, model: Model) -> nn.Module:
        return _events(model).arguments

    @cached_property
    def _tasks(self) -> dict[tuple[tuple[Mention, ...], tuple[str, ...]], float]:
        """Each type's mentions and roles, by corpus since those may differ, with their weight."""
        tasks: dict[tuple[tuple[Mention, ...], tuple[str, ...]], float] = {}
        for corpus in self.seen:
            roles = corpus.ontology.roles if corpus.ontology else {}
            own = {name: tuple(one) for name, one in _mentions([corpus]).items() if roles[name]}
            scale = corpus.config.weight / max(sum(sqrt(len(one)) for one in own.values()), 1)
            tasks |= {(one, tuple(roles[n])): scale * sqrt(len(one)) for n, one in own.items()}
        return tasks

    def loss(self, model: Model, number: int, random: Random) -> tuple[Tensor, int]:
        [(own, names)] = random.choices(list(self._tasks), list(self._tasks.values()))
        described = random.choice(self.styles).roles[own[0][1].label]
        # An ontology seldom lists all that a sentence tells of an event.
        count = (
            random.randint(1, len(names)) if random.random() < _FEWER_ROLES_SHARE else len(names)
        )
        roles = {name: described[name] for name in random.sample(names, count)}
        size = random.choice(_SUPPORT_SIZES)
        episode = _episode(
            own, roles, size, min(_QUERIES, max(len(own) - size, (len(own) + 1) // 2)), random
        )
        if count == len(names) and random.random() < _ANY_ROLE_SHARE:
            labels = dict.fromkeys(episode.types, *ANY_ROLE)
            episode = Episode(
                tuple(ANY_ROLE), (), tuple(s.relabelled(labels) for s in episode.query)
            )
        return self._episode_loss(episode, _events(model).arguments, model, number)

    @torch.no_grad()
    def evaluate(self, model: Model) -> Scores:
        """For each type, with no example and with five."""
        scores, roles = Scores(), self.dev_styles[0].roles
        for name, own in self.dev_mentions.items():
            for seed, size in enumerate((0, 5) if roles[name] else ()):
                queries = min(_DEV_QUERIES, max(len(own) - size, 1))
                episode = _episode(own, roles[name], size, queries, Random(seed))
                support = Support.of(episode.support, episode.described, model.vectors)
                roles_of = Extractor(_events(model).arguments.adapt(support), support.decoding)
                found = roles_of.extract(model.features(), episode.query)
                scores.add_sentences(episode.query, found)
        return scores


class MatcherStage(_OfEvents):
    """A step has some of the types as its ontology, and mentions of those and of others."""

    title = "matcher"
    _candidates: dict[Mention, Mention] | None = None

    def student(self, model: Model) -> nn.Module:
        return _events(model).matcher

    def loss(self, model: Model, number: int, random: Random) -> tuple[Tensor, int]:
        style, names = random.choice(self.styles), list(self.mentions)
        listed = random.sample(names, min(random.choice(_LISTED), len(names)))
        sources = (names if random.random() < _UNLISTED_SHARE else listed for _ in range(_MENTIONS))
        drawn = (
            random.choices(one, [sqrt(len(self.mentions[n])) for n in one])[0] for one in sources
        )
        mentions = [random.choice(self.mentions[name]) for name in drawn]
        ontology = Ontology({name: style[name] for name in listed}, style.roles)
        of_types, of_roles = starmap(Likeness.loss, self._likenesses(model, ontology, mentions))
        return of_types + of_roles, sum(sentence.length() for sentence, _ in mentions)

    @torch.no_grad()
    def evaluate(self, model: Model) -> Scores:
        """The share of triggers that get their type, and of arguments their role."""
        scores, mentions = Scores(), [one for own in self.dev_mentions.values() for one in own]
        if self._candidates is None and _events(model).config.structure:
            # Types are evaluated on the arguments that the tagger finds, as new text has no others.
            finder = _events(model).finder(model.vectors)
            found = with_candidates(mentions, finder, model.features())
            self._candidates = dict(zip(mentions, found, strict=True))
        for part in by_words(mentions, lambda _: 1, 500):
            (types, kinds), (roles, truth) = self._likenesses(model, self.dev_styles[0], part)
            marks = {
                "type": types.logits[:, :-1].argmax(1) == kinds,
                "role": roles.logits.argmax(1) == truth,
            }
            for label, are_right in marks.items():
                for is_right in are_right.tolist():
                    scores.add([([Span(0, 1, label)], [Span(0, 2 - is_right, label)])])
        return scores

    def _likenesses(
        self, model: Model, ontology: Ontology, mentions: Sequence[Mention]
    ) -> list[tuple[Likeness, Tensor]]:
        """With the right answers: for the mentions' types, and for their arguments' roles."""
        events, vectors, candidates = _events(model), model.vectors, self._candidates or {}
        matcher, names = events.matcher, sorted(ontology)
        types = matcher.place(Structures.of_types(ontology, vectors), True)
        guessed = Structures.of_mentions([candidates.get(one, one) for one in mentions], vectors)
        labels = [event.label for _, event in mentions]
        kinds = guessed.owners.new_tensor(
            [names.index(n) if n in names else len(names) for n in labels]
        )

        listed = [
            (one, event if event.label in names else replace(event, arguments=()))
            for one, event in mentions
        ]
        roles = [(name, role) for name in names for role in sorted(ontology.roles[name])]
        truth = [roles.index((e.label, one.label)) for _, e in listed for one in e.arguments]
        true = matcher.place(Structures.of_mentions(listed, vectors), False)
        return [
            (matcher.types(matcher.place(guessed, False), types), kinds),
            (matcher.roles(true, types, kinds), kinds.new_tensor(truth)),
        ]


def _events(model: Model) -> EventLearner:
    if model.events is None:
        raise InputError("this is no model of events")
    return model.events


def _mentions(corpora: Sequence[Corpus]) -> dict[str, list[Mention]]:
    found = defaultdict(list)
    for sentence in (one for corpus in corpora for one in corpus.sentences):
        for event in sentence.events:
            found[event.label].append((sentence, event))
    return dict(sorted(found.items()))


def _episode(
    mentions: Sequence[Mention], roles: Mapping[str, str], size: int, queries: int, random: Random
) -> Episode:
    drawn = random.sample(mentions, min(size + queries, len(mentions)))
    sentences = [focused(*one).keeping(roles) for one in drawn]
    asked = {one.words for one in sentences[:queries]}
    support = tuple(one for one in sentences[queries:] if one.words not in asked)
    return Episode(tuple(roles), support, tuple(sentences[:queries]), roles)
