"""A batch of the pool as a score sees it. Nothing is worked out until a score asks for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from episodes.errors import InputError
from episodes.text.sentences import Sentence, Span
from metal.encoders.batch import Layout
from metal.network.chain import Chain
from metal.network.context import EncodedText
from metal.network.labels import Labels
from metal.network.predictor import Predictor
from metal.runtime.progress import progress_bar
from metal.selection.rounds import Round

N_BEST = 5


@dataclass(frozen=True)
class View:
    """Tensors over words have the words of all of `sentences` end to end."""

    task: Round
    rows: Sequence[int]
    """Where the sentences are in the pool."""

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [self.task.pool[row] for row in self.rows]

    @cached_property
    def layout(self) -> Layout:
        return self.task.features.layout(self.sentences)

    @cached_property
    def lengths(self) -> Tensor:
        """[sentences]"""
        return torch.tensor(self.layout.lengths, device=self.layout.device)

    @property
    def points(self) -> Tensor:
        """[words, width] Words that are alike lie close together."""
        return self._words.points

    @cached_property
    def spans(self) -> list[tuple[Span, ...]]:
        """What the model finds in each sentence."""
        extractor = self.task.extractor
        return extractor.decode(extractor.scores(self._words, self.layout))

    @cached_property
    def chain(self) -> Chain:
        return self.task.leader.chain(self._words, self.layout)

    @cached_property
    def entropies(self) -> Tensor:
        """[words] Those of `chain`. For events, those of each found trigger's arguments too."""
        entropies, starts = self.chain.entropies(), self.layout.starts.tolist()
        for name, roles in self.task.roles.items():
            found = [(at, s) for at, own in enumerate(self.spans) for s in own if s.label == name]
            if not found:
                continue
            sentences = [self.sentences[at].with_spans((), (s.start, s.end)) for at, s in found]
            words, layout = roles.read(self.task.features, sentences)
            parts = roles.predictor.chain(words, layout).entropies().split(layout.lengths)
            for (at, trigger), own in zip(found, parts, strict=True):
                entropies[starts[at] : starts[at] + len(own)] += (trigger.score or 0) * own
        return entropies

    @cached_property
    def type_chances(self) -> Tensor:
        """[sentences, types] For each type, how likely its likeliest word is to be of it."""
        if (types := self.chain.types) is None:
            types = self.task.leader.type_logits(self._words, self.layout).softmax(1)
        return self.layout.reduce(types * (1 - self.chain.outside())[:, None], "amax")

    @cached_property
    def best(self) -> Tensor:
        """[sentences, N_BEST] The log-probabilities of the likeliest tag sequences."""
        return self.chain.best(N_BEST)

    @cached_property
    def probabilities(self) -> Tensor:
        """[words, tags], with O first."""
        return self._votes([self.task.leader])[0]

    @cached_property
    def committee(self) -> Tensor:
        """[models, words, tags]"""
        return self._votes(self.task.committee)

    @cached_property
    def bagged(self) -> Tensor:
        """[models, words, tags] From models that differ in their data alone."""
        return self._votes(self.task.bagged)

    def scored_by(self, score: Score, fixed_cost: int = 0) -> tuple[Tensor, Tensor]:
        """The score of each sentence and of each word, whichever of the two it gives.

        Scores of words make a sentence's by their sum over its cost: its words and `fixed_cost`.
        """
        values = torch.as_tensor(score(self), device=self.layout.device).double()
        if values.shape not in (self.lengths.shape, self.layout.sentence.shape):
            raise InputError(
                f"a score gives one number for each of a view's {len(self.rows)} sentences or "
                f"{len(self.layout.sentence)} words, not the shape {tuple(values.shape)}"
            )
        if not values.isfinite().all():
            raise InputError("a score gave a number that is not finite")
        if len(values) == len(self.rows):
            return values, values[self.layout.sentence]
        return self.layout.reduce(values, "sum") / (self.lengths + fixed_cost), values

    @cached_property
    def _words(self) -> EncodedText:
        return self.task.features.read(self.task.leader.network, self.sentences)

    @cached_property
    def _positions(self) -> Tensor:
        return Labels.of(self.spans, self.task.support.types, self.layout).positions

    def _votes(self, members: Sequence[Predictor]) -> Tensor:
        """The decoder is autoregressive, so all members are scored along the leader's sequence."""
        votes = []
        for member in members:
            is_shared = member.network.reads_like(self.task.leader.network)
            read = self.task.features.read
            words = self._words if is_shared else read(member.network, self.sentences)
            votes.append(member.tag_probabilities(words, self._positions, self.layout))
        return torch.stack(votes)


Score = Callable[[View], Tensor | Sequence[float]]
"""One number for each sentence of a view, or for each word. Higher is more worth labelling."""


def views(task: Round, rows: Sequence[int]) -> Iterator[View]:
    with progress_bar("Scoring the pool", len(rows)) as advance:
        for batch in task.features.by_length(task.pool, rows):
            yield View(task, batch)
            advance(len(batch))
