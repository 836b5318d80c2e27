"""What a run learns from and is evaluated by: episodes, or one labelled corpus."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from math import ceil
from random import Random

import torch
from torch import Tensor, nn

from episodes.errors import InputError, listing
from episodes.scoring.spans import Scores
from episodes.text.sentences import Episode, Sentence, count_types
from metal.config import Config
from metal.inference.decoding import Decoding
from metal.inference.extractor import Extractor
from metal.learners import Learner
from metal.learners.prototypical import Prototypical
from metal.model import Model, everything_in
from metal.network.labels import Labels
from metal.network.predictor import Predictor
from metal.network.support import Support
from metal.runtime.batching import training_batches
from metal.training.corpora import Corpus
from metal.training.tasks import TrainingEpisodes, dev_episodes, is_named


class TrainingStage(ABC):
    """Each step's work follows from its number alone, which is what lets a run resume."""

    title = ""
    """That of any stage after a run's first."""
    steps: int
    evaluate_every: int

    def __init__(self, config: Config, seen: Sequence[Corpus], dev: Sequence[Corpus]) -> None:
        self.config, self.has_dev = config, bool(dev)
        self.sentences = [sentence for corpus in seen for sentence in corpus.sentences]
        self.types = sorted(count_types(self.sentences))
        self._word_weights = {k: v for corpus in seen for k, v in corpus.word_weights().items()}

    def student(self, model: Model) -> nn.Module:
        return model.learner

    def randomness(self, number: int) -> tuple[Random, int]:
        """Return the generator of one episode or batch, and a seed for torch."""
        random = Random(f"{self.config.seed}/{number}")
        return random, random.getrandbits(63)

    @abstractmethod
    def texts(self) -> Iterator[Sentence]:
        """All that the encoder will read."""

    @abstractmethod
    def loss(self, model: Model, number: int, random: Random) -> tuple[Tensor, int]:
        """The loss of one episode or batch, and the number of words that it read.

        `number` counts these, of which a step has `train.per_step`.
        """

    @abstractmethod
    def evaluate(self, model: Model) -> Scores: ...

    def _losses_on(
        self, query: Sequence[Sentence], types: Sequence[str], model: Model, *predictors: Predictor
    ) -> list[Tensor]:
        batch = model.vectors.batch(query)
        labels = Labels.of([sentence.spans for sentence in query], types, batch.layout)
        rows = (self._word_weights.get(one.words, [1.0] * len(one.words)) for one in query)
        weights = torch.tensor([one for row in rows for one in row], device=batch.layout.device)
        read = cache(lambda network: network.read(batch))
        return [one.loss(read(one.network), labels, batch.layout, weights) for one in predictors]

    def _episode_loss(
        self, episode: Episode, learner: Learner, model: Model, number: int
    ) -> tuple[Tensor, int]:
        support = Support.of(episode.support, episode.described, model.vectors)
        step = number // self.config.train.per_step
        if step < self.config.learner.warm_up * self.steps and isinstance(learner, Prototypical):
            predictor: Predictor = learner.closed_form(support)
        else:
            predictor = learner.adapt(support)
        weight = self.config.episodes.names_alone * (bool(support) and is_named(episode))
        unshown = [learner.adapt(support.take([]))] if weight else []
        loss, *more = self._losses_on(episode.query, support.types, model, predictor, *unshown)
        return loss + weight * sum(more), episode.size


class Episodic(TrainingStage):
    """One episode a step."""

    def __init__(self, config: Config, seen: Sequence[Corpus], dev: Sequence[Corpus]) -> None:
        super().__init__(config, seen, dev)
        self._source, self.dev = TrainingEpisodes(seen, config), dev_episodes(dev, config.dev)
        self.steps, self.evaluate_every = config.train.steps, config.dev.every

    def texts(self) -> Iterator[Sentence]:
        """A short run meets only a part of a large corpus, so its episodes are drawn ahead."""
        numbers = range(self.steps * self.config.train.per_step)
        drawn = (self._source.draw(self.randomness(number)[0]) for number in numbers)
        return everything_in(chain(drawn, self.dev))

    def loss(self, model: Model, number: int, random: Random) -> tuple[Tensor, int]:
        return self._episode_loss(self._source.draw(random), model.learner, model, number)

    def evaluate(self, model: Model) -> Scores:
        return replace(model, events=None).evaluate(self.dev, tuned=False).scores


class WholeCorpus(TrainingStage):
    """One batch a step, of sentences of about the same length."""

    def __init__(self, config: Config, seen: Sequence[Corpus], dev: Sequence[Corpus]) -> None:
        super().__init__(config, seen, dev)
        self._dev = [one for corpus in dev for one in corpus.sentences]
        if strangers := sorted(count_types(self._dev).keys() - set(self.types)):
            raise InputError(f"the dev corpus has types that training lacks: {listing(strangers)}")
        self._epoch, self._batches = 0, self._shuffled(0)
        per_epoch = ceil(len(self._batches) / config.train.per_step)
        self.evaluate_every = per_epoch if self._dev else config.dev.every
        self.steps = config.train.epochs * per_epoch

    def texts(self) -> Iterator[Sentence]:
        yield from (*self.sentences, *self._dev)

    def loss(self, model: Model, number: int, random: Random) -> tuple[Tensor, int]:
        epoch, at = divmod(number, len(self._batches))
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._shuffled(epoch)
        batch, predictor = self._batches[at], model.learner.restore({})
        (loss,) = self._losses_on(batch, self.types, model, predictor)
        return loss, sum(map(Sentence.length, batch))

    def evaluate(self, model: Model) -> Scores:
        extractor = Extractor(model.learner.restore({}), Decoding.of(self.types, self.sentences))
        scores, found = Scores(), extractor.extract(model.features(), self._dev)
        for sentence, spans in zip(self._dev, found, strict=True):
            scores.add_sentences([sentence], [spans])
        return scores

    def _shuffled(self, epoch: int) -> list[list[Sentence]]:
        random = Random(f"{self.config.seed}/epoch {epoch}")
        shuffled = random.sample(self.sentences, len(self.sentences))
        return training_batches(shuffled, self.config.train.batch_words, random)
