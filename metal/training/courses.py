"""What a run learns from and is judged by: episodes, or one labelled corpus."""

from collections.abc import Iterator, Sequence
from random import Random

import torch
from torch import Tensor

from episodes.errors import InputError, listing
from episodes.scoring import Scores
from episodes.sentences import Sentence, count_types
from metal.batching import by_words
from metal.config import Config
from metal.learners.prototypical import Prototypical
from metal.model import Model, everything_in
from metal.network.batch import Labels
from metal.network.predictor import Predictor
from metal.network.support import Support, name_sentence
from metal.training.corpora import Corpus
from metal.training.tasks import TrainingEpisodes, dev_episodes


class Course:
    """Each step's work follows from its number alone, which is what lets a run resume."""

    steps: int
    judge_every: int

    def __init__(self, config: Config, seen: Sequence[Corpus], dev: Sequence[Corpus]) -> None:
        self.config = config
        self.sentences = [sentence for corpus in seen for sentence in corpus.sentences]
        self.types = sorted(count_types(self.sentences))
        self._word_weights = {k: v for corpus in seen for k, v in corpus.word_weights().items()}
        supervised = config.learner.name == "supervised"
        self._dev_episodes = [] if supervised else dev_episodes(dev, config.dev)
        self._dev = [one for corpus in dev if supervised for one in corpus.sentences]
        self.has_dev = bool(dev)

    def texts(self) -> Iterator[Sentence]:
        """All that the encoder will read."""
        yield from (*self.sentences, *self._dev, *everything_in(self._dev_episodes))

    def loss(self, model: Model, step: int, random: Random) -> tuple[Tensor, int]:
        """The loss of one step, and the number of words that it read."""
        raise NotImplementedError

    def judge(self, model: Model) -> Scores:
        if self._dev_episodes:
            return model.evaluate(self._dev_episodes, tuned=False).scores
        scores, predictor = Scores(), model.learner.restore({})
        for sentence, spans in zip(
            self._dev, model.tag(predictor, self._dev, self.types), strict=True
        ):
            scores.add_sentences([sentence], [spans])
        return scores

    def _loss_on(
        self, query: Sequence[Sentence], types: Sequence[str], predictor: Predictor, model: Model
    ) -> Tensor:
        batch = model.vectors.batch(query)
        labels = Labels.of([sentence.spans for sentence in query], types, batch.layout)
        rows = (self._word_weights.get(one.words, [1.0] * len(one.words)) for one in query)
        weights = torch.tensor([one for row in rows for one in row], device=batch.layout.device)
        return predictor.loss(predictor.network.read(batch), labels, batch.layout, weights)


class Episodic(Course):
    """One episode a step."""

    def __init__(self, config: Config, seen: Sequence[Corpus], dev: Sequence[Corpus]) -> None:
        self._source = TrainingEpisodes(seen, config)
        super().__init__(config, seen, dev)
        self.steps, self.judge_every = config.train.steps, config.dev.every

    def texts(self) -> Iterator[Sentence]:
        yield from super().texts()
        yield from (name_sentence(*name) for name in self._source.names())

    def loss(self, model: Model, step: int, random: Random) -> tuple[Tensor, int]:
        episode, learner = self._source.draw(random), model.learner
        support = Support.of(episode.support, episode.described, model.vectors)
        if step < self.config.learner.warm_up * self.steps and isinstance(learner, Prototypical):
            predictor: Predictor = learner.closed_form(support)
        else:
            predictor = learner.adapt(support)
        return self._loss_on(episode.query, support.types, predictor, model), episode.size


class WholeCorpus(Course):
    """One batch a step, of sentences of about the same length."""

    def __init__(self, config: Config, seen: Sequence[Corpus], dev: Sequence[Corpus]) -> None:
        super().__init__(config, seen, dev)
        if strangers := sorted(count_types(self._dev).keys() - set(self.types)):
            raise InputError(f"the dev corpus has types that training lacks: {listing(strangers)}")
        self._epoch, self._batches = 0, self._shuffled(0)
        self.judge_every = len(self._batches) if self._dev else config.dev.every
        self.steps = config.train.epochs * len(self._batches)

    def loss(self, model: Model, step: int, random: Random) -> tuple[Tensor, int]:
        epoch, at = divmod(step, len(self._batches))
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._shuffled(epoch)
        batch = self._batches[at]
        return self._loss_on(batch, self.types, model.learner.restore({}), model), sum(
            map(Sentence.length, batch)
        )

    def _shuffled(self, epoch: int) -> list[list[Sentence]]:
        random = Random(f"{self.config.seed}/epoch {epoch}")
        order = sorted(random.sample(self.sentences, len(self.sentences)), key=Sentence.length)
        batches = list(by_words(order, Sentence.length, self.config.train.batch_words))
        return random.sample(batches, len(batches))
