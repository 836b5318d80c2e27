"""All that extractors ask of a back end, which is torch or ONNX Runtime."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

import numpy as np

from episodes.text.sentences import Sentence
from metal.inference.decoding import Decoding
from metal.inference.scores import SpanScores


class Scorer(Protocol):
    """A network on one task. `words` and `layout` are what its back end's `Features` give."""

    @property
    def network(self) -> Any:
        """Its `config` is a `NetworkConfig`."""

    def span_scores(
        self, words: Any, layout: Any, floor: float, overlapping: bool
    ) -> SpanScores: ...

    def label_logits(self, words: Any, layout: Any) -> np.ndarray:
        """[words, types] Given that each word is in a span."""

    def threshold(self, decoding: Decoding) -> float: ...


class Features(Protocol):
    def read(self, network: Any, sentences: Sequence[Sentence]) -> Any: ...

    def layout(self, sentences: Iterable[Sentence]) -> Any: ...

    def by_length(self, sentences: Sequence[Sentence], rows: Iterable[int]) -> Iterator[list[int]]:
        """Yield batches of these rows."""

    def each[Item, Result](
        self, work: Callable[[Item], Result], batches: Iterable[Item], /
    ) -> Iterator[Result]:
        """As `map`, though several batches may be worked on at once."""

    def holding(self, sentences: Iterable[Sentence]) -> AbstractContextManager[Any]:
        """Keep these sentences' vectors, which will be read more than once."""

    def scoring(self, sentences: Iterable[Sentence]) -> AbstractContextManager[Any]:
        """Prepare to score these sentences, from which nothing is learned."""
