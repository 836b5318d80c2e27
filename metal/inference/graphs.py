"""The back end of packed taggers: ONNX graphs in the place of torch's modules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from episodes.ontology import Ontology
from episodes.text.sentences import Sentence
from metal.config import NetworkConfig
from metal.inference.arrays import MARKS, attention_groups, means, time_order
from metal.inference.decoding import Decoding
from metal.inference.matching import Tuples, role_columns
from metal.inference.scores import SpanScores
from metal.inference.search import WEIGHTS, SpanFactors, beam_search, span_scores
from metal.inference.sessions import session
from metal.inference.spelling import Spelling, Text, as_encoded, spelled
from metal.inference.word_pieces import PieceBatch, PieceWindows, WordCutter
from metal.runtime.batching import by_words
from metal.runtime.threads import in_threads, share

Arrays = Mapping[str, np.ndarray]
# A transformer's batches are small, so that they stay in the CPU's cache and have little padding.
# They are cut from a much longer run of text, sorted by length.
_PIECES_PER_BATCH, _WORDS_PER_BATCH, _WORDS_TO_SORT, _STATIC_WORDS = 512, 512, 8000, 24_000


class Graph:
    def __init__(self, path: Path) -> None:
        self._session = session(path)
        self._inputs = [one.name for one in self._session.get_inputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self.by_name(dict(zip(self._inputs, inputs, strict=True)))

    def by_name(self, arrays: Arrays) -> list[np.ndarray]:
        return list(self._session.run(None, {name: arrays[name] for name in self._inputs}))


class GraphVectors:
    """Word vectors from a table with a row for each piece, and any encoder that reads those."""

    def __init__(
        self, table: np.ndarray, encoder: Graph | None, tokenizer: str, window: int, case: str
    ) -> None:
        self._table = table if encoder else table.astype(np.float32)
        self.encoder, self.case, self._window = encoder, case, window
        self.batch_words = _WORDS_TO_SORT if encoder else _STATIC_WORDS
        self._tokenizer, self._lock = Tokenizer.from_str(tokenizer), Lock()
        self._held: dict[Text, np.ndarray] = {}

    def joined(self, sentences: Sequence[Sentence], spelling: Spelling) -> np.ndarray:
        """[words of all sentences, width]"""
        if self.encoder:
            return np.concatenate(self.lookup(sentences))
        distinct = means(self._table, *self._cutter.pieces(spelling.distinct))
        return np.asarray(distinct[spelling.rows])

    def lookup(self, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        """[words, width] for each sentence, from the encoder."""
        keys = [as_encoded(one, self.case) for one in sentences]
        # Taken first, since another thread may let go of them meanwhile.
        found = {key: held for key in keys if (held := self._held.get(key)) is not None}
        found |= self._encoded(key for key in keys if key not in found)
        return [found[key] for key in keys]

    phrases = lookup

    @contextmanager
    def holding(self, sentences: Iterable[Sentence], *, cache: bool = False) -> Iterator[None]:
        keys = (as_encoded(one, self.case) for one in sentences)
        fresh = self._encoded(key for key in keys if key not in self._held)
        self._held |= fresh
        try:
            yield
        finally:
            for key in fresh:
                self._held.pop(key, None)

    @cached_property
    def _cutter(self) -> WordCutter:
        return WordCutter(self._tokenizer)

    def _encoded(self, keys: Iterable[Text]) -> dict[Text, np.ndarray]:
        if not (self.encoder and (texts := list(dict.fromkeys(keys)))):
            return {}
        sentences, gaps = zip(*texts, strict=True)
        with self._lock:
            cut = PieceWindows.of(self._tokenizer, self._window, sentences, gaps)
        batches = list(cut.batches(share(cut.pieces, _PIECES_PER_BATCH)))
        vectors = list(in_threads(partial(_piece_vectors, self.encoder, self._table), batches))
        word = np.concatenate([words for *_, words in batches])
        runs = np.argsort(word, kind="stable"), np.bincount(word, minlength=len(cut.words))
        ends = np.cumsum(list(map(len, sentences)))
        return dict(zip(texts, np.split(means(np.concatenate(vectors), *runs), ends), strict=False))


def _piece_vectors(encoder: Graph, table: np.ndarray, batch: PieceBatch) -> np.ndarray:
    windows, pieces, _ = batch
    real = np.arange(len(windows[0])) < np.array(list(map(len, windows)))[:, None]
    ids = np.zeros(real.shape, np.int64)
    ids[real] = list(chain.from_iterable(windows))
    return encoder(table, ids, real.astype(np.int64), np.flatnonzero(real)[pieces])[0]


@dataclass(frozen=True)
class GraphNetwork:
    config: NetworkConfig
    scores: Graph
    """From a batch and a task to the types' logits, any `SpanFactors`, and the decoder's inputs."""
    step: Graph
    """The decoder's."""


@dataclass(frozen=True)
class GraphPredictor:
    network: GraphNetwork
    task: Arrays
    """Its head, and any weights in which it differs from the network's other tasks."""
    bar: float
    scores_spans: bool

    def span_scores(
        self, words: Arrays, layout: Sequence[int], floor: float, overlapping: bool
    ) -> SpanScores:
        types, edges, keys, inputs, scores, *rest = self._outputs(words)
        order, places, sizes = time_order(layout)
        cuts = np.cumsum(sizes[:-1], dtype=int)
        steps = zip(np.split(inputs[order], cuts), np.split(scores[order], cuts), strict=True)
        step = partial(self.network.step, *rest[:WEIGHTS])
        joint = np.concatenate(list(beam_search(step, steps, rest[WEIGHTS:])))[places]
        factors = SpanFactors(edges, keys) if self.scores_spans else None
        return span_scores(joint, types, factors, layout, floor, overlapping)

    def label_logits(self, words: Arrays, layout: Any) -> np.ndarray:
        return self._outputs(words)[0]

    def threshold(self, decoding: Decoding) -> float:
        return self.bar

    def _outputs(self, words: Arrays) -> list[np.ndarray]:
        return self.network.scores.by_name({**words, **self.task})


@dataclass(frozen=True)
class GraphTypes:
    """The matcher, with an ontology placed. Its graph gives the logits of types and of roles."""

    graph: Graph
    ontology: Ontology

    def type_logits(self, tuples: Tuples) -> np.ndarray:
        return self._outputs(tuples)[0]

    def role_logits(self, tuples: Tuples, name: str) -> np.ndarray:
        return self._outputs(tuples)[1][:, role_columns(self.ontology, name)]

    def _outputs(self, tuples: Tuples) -> list[np.ndarray]:
        """A spare head with a link comes last, since the graph takes no empty list of links."""
        spare, count = tuples.heads[:2], len(tuples.heads) // 2
        heads, links = (
            np.stack([rows.mean(0) for rows in (*own, *spare)]).reshape(len(own) // 2 + 1, 2, -1)
            for own in (tuples.heads, tuples.links)
        )
        owners, relations = np.array([*tuples.numbers, (count, 0)]).T
        return [one[:-1] for one in self.graph(heads, links, owners, relations)]


@dataclass(frozen=True)
class GraphFeatures:
    vectors: GraphVectors

    def read(self, network: Any, sentences: Sequence[Sentence]) -> Arrays:
        spelling = Spelling.of([spelled(one, self.vectors.case) for one in sentences])
        return graph_inputs(sentences, spelling, self.vectors.joined(sentences, spelling))

    def layout(self, sentences: Iterable[Sentence]) -> tuple[int, ...]:
        return tuple(map(Sentence.length, sentences))

    def by_length(self, sentences: Sequence[Sentence], rows: Iterable[int]) -> Iterator[list[int]]:
        length = (lengths := self.layout(sentences)).__getitem__
        most = _WORDS_PER_BATCH if self.vectors.encoder else _STATIC_WORDS
        return by_words(sorted(rows, key=length), length, share(sum(lengths), most))

    def holding(self, sentences: Iterable[Sentence]) -> AbstractContextManager[None]:
        return self.vectors.holding(sentences)

    scoring = holding
    each = staticmethod(in_threads)


def graph_inputs(sentences: Sequence[Sentence], spelling: Spelling, vectors: np.ndarray) -> Arrays:
    """Return a batch as a network's graph takes it."""
    lengths = list(map(Sentence.length, sentences))
    return {
        "vectors": vectors,
        "letters": spelling.letters,
        "spelling": spelling.rows,
        "gaps": spelling.gaps,
        "sentence": np.repeat(np.arange(len(lengths)), lengths),
        "starts": np.cumsum([0, *lengths[:-1]]),
        "steps": np.arange(max(lengths)),
        "foci": np.array([one.focus for one in sentences]),
        **_one_attention_group(lengths),
    }


def _one_attention_group(lengths: Sequence[int]) -> Arrays:
    [rows], [mask], places = attention_groups(lengths, max(lengths) + MARKS)
    return {"rows": rows, "mask": mask, "places": places}
