"""The two sizes of student: their networks, and how each is trained on labelled sentences."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np
import torch
from torch import Tensor

from episodes.text.sentences import Sentence, Span
from metal.config import Config, NetworkConfig, WordsConfig
from metal.encoders.vectors import WordVectors
from metal.learners import fresh_learner
from metal.learners.descent import descend
from metal.network.decoder import POSITIONS
from metal.network.labels import Labels
from metal.network.layers import take_fitting
from metal.network.supervised import SupervisedNetwork
from metal.runtime.batching import training_batches
from metal.runtime.randomness import initialising

_SWAPPED_SHARE, _SMALL_STEPS = 0.3, 100
_TINY_NETWORK = NetworkConfig(
    character_width=32,
    width=96,
    layers=2,
    sentence_mean=True,
    decoder_width=16,
    dropout=0.15,
    word_dropout=0.1,
    threshold=0.35,
)


@dataclass(frozen=True)
class Lesson:
    """A labelled sentence, with its teacher's probabilities (Hinton et al. 2015)."""

    sentence: Sentence
    targets: np.ndarray
    """[words, positions + types] All zero where no teacher had a say."""

    @classmethod
    def plain(cls, sentence: Sentence, types: int) -> Lesson:
        return cls(sentence, np.zeros((sentence.length(), POSITIONS + types), np.float32))

    def length(self) -> int:
        return len(self.targets)

    def part(self, span: Span) -> Lesson:
        return Lesson(self.sentence.part(span.start, span.end), self.targets[span.start : span.end])

    def spliced(self, span: Span, other: Lesson) -> Lesson:
        parts = self.targets[: span.start], other.targets, self.targets[span.end :]
        return Lesson(self.sentence.spliced(span, other.sentence), np.concatenate(parts))


@dataclass(frozen=True)
class StudentDesign:
    """By default, that of the tiny student, which reads its teacher's input embeddings."""

    words: WordsConfig | None = None
    network: NetworkConfig = _TINY_NETWORK
    start: Mapping[str, Tensor] = field(default_factory=dict)
    """A trained network's weights, of which it takes those that fit."""
    epochs: int = 8
    fewest_steps: int = 200
    words_per_step: int = 800
    rate: float = 0.004
    top_rate: float = 0.001

    @classmethod
    def small(
        cls, words: WordsConfig, network: NetworkConfig, start: Mapping[str, Tensor]
    ) -> StudentDesign:
        """A transformer with trained top layers."""
        own = {"threshold": _TINY_NETWORK.threshold, "decoder_width": _TINY_NETWORK.decoder_width}
        return cls(words, network.model_copy(update=own), start, 4, _SMALL_STEPS, 500, 0.002)

    def trained(
        self,
        config: Config,
        vectors: WordVectors,
        lessons: Sequence[Lesson],
        types: Sequence[str],
        seed: int,
    ) -> SupervisedNetwork:
        examples = [one.sentence for one in lessons]
        with initialising(seed):
            network = fresh_learner(config, vectors, examples, len(types)).network
        assert isinstance(network, SupervisedNetwork)
        take_fitting(network, self.start)
        predictor, batches = network.predictor(), self._batches(lessons, Random(seed))

        def loss() -> Tensor:
            own = next(batches)
            part = [one.sentence for one in own]
            batch = vectors.batch(part, cache=False)
            labels = Labels.of([one.spans for one in part], types, batch.layout)
            words, weights = network.read(batch), torch.ones(len(batch.gaps), device=vectors.device)
            targets = torch.from_numpy(np.concatenate([one.targets for one in own]))
            logs = words.prior.log_softmax(1), network.typed(words.states).log_softmax(1)
            soft = -(torch.cat(logs, 1) * targets.to(vectors.device)).sum() / (
                len(labels.spans) + 1
            )
            return predictor.loss(words, labels, batch.layout, weights) + soft

        named = list(network.named_parameters())
        groups = [
            {
                "params": [one for name, one in named if name.startswith("top.") == is_top],
                "lr": rate,
            }
            for is_top, rate in ((False, self.rate), (True, self.top_rate))
        ]
        steps = self.epochs * sum(map(Sentence.length, examples)) // self.words_per_step
        descend(network, groups, loss, max(steps, self.fewest_steps))
        if network.top:
            network.top.round_updates()
        return network

    def _batches(self, lessons: Sequence[Lesson], random: Random) -> Iterator[list[Lesson]]:
        """Some mentions change places with others of their type, so that contexts get learned."""
        mentions = defaultdict(list)
        for lesson in lessons:
            for span in lesson.sentence.spans:
                mentions[span.label].append(lesson.part(span))

        def varied(lesson: Lesson) -> Lesson:
            own = lesson.sentence
            has_focus = own.focus[1] > 0  # which a swap would move
            for span in reversed(own.spans) if own.is_flat and not has_focus else ():
                if random.random() < _SWAPPED_SHARE:
                    lesson = lesson.spliced(span, random.choice(mentions[span.label]))
            return lesson

        while True:
            shuffled = random.sample(lessons, len(lessons))
            yield from training_batches(map(varied, shuffled), self.words_per_step, random)


TINY = StudentDesign()
