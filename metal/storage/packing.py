"""A tagger as the files of a packed folder, which `metal.packed` opens."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from episodes.errors import InputError
from episodes.text.sentences import Sentence
from metal.config import Config
from metal.encoders.encoder import Encoder
from metal.encoders.pieces import Pieces
from metal.encoders.pruning import neuron_moments
from metal.encoders.vectors import WordVectors
from metal.inference.events import EventExtractor
from metal.inference.extractor import Extractor
from metal.network.matching import PlacedOntology
from metal.network.predictor import LSTMPredictor
from metal.runtime.batching import WORDS_PER_BATCH, by_words
from metal.runtime.progress import progress_bar
from metal.storage.export import encoder_graph, matcher_graph, network_graphs
from metal.storage.folders import prefixed


def check_packable(config: Config, extractor: Extractor) -> None:
    network, words = config.network, config.words
    if not isinstance(extractor.predictor, LSTMPredictor) or "lstm" in (
        network.characters,
        network.context,
    ):
        raise InputError("only a CNN-CNN-LSTM can be packed; distil this tagger, and pack that")
    if words.file or words.kind == "static":
        raise InputError("a tagger on static vectors can be packed only if `distill` made it")


def parts(
    extractor: Extractor, vectors: WordVectors, sample: Sequence[Sentence] = ()
) -> tuple[dict[str, bytes], dict[str, Any], dict[str, Tensor]]:
    """Return its files, facts and tensors. It must be on the CPU.

    With a `sample` of text, the encoder is pruned to what that needs.
    """
    frozen, top = _moments(extractor, vectors, sample) if sample else ([], [])
    roles = list(extractor.roles.values()) if isinstance(extractor, EventExtractor) else []
    matching = (
        extractor.matching
        if isinstance(extractor, EventExtractor) and extractor.uses_matcher
        else None
    )
    roles += [matching.finder] if matching else []
    networks = {"spans": [extractor]} | ({"arguments": roles} if roles else {})
    facts: dict[str, Any] = {"tasks": {}}
    with progress_bar("Packing graphs", len(networks) + 1) as advance:
        files, facts["window"], tensors = _words(vectors, frozen)
        if matching and isinstance(matching.types, PlacedOntology):
            files["matcher.onnx"] = matcher_graph(matching.types)
        advance(1)
        for name, own in networks.items():
            facts["tasks"][name] = tasks = list(map(_task, own))
            predictors, spans = [one.predictor for one in own], [t["scores_spans"] for t in tasks]
            moments = top if name == "spans" else []
            *graphs, inputs = network_graphs(predictors, vectors, any(spans), moments)
            files[f"{name}.onnx"], files[f"{name}-step.onnx"] = graphs
            for number, task in enumerate(inputs):
                tensors |= prefixed(f"{name}.{number}.", task)
            advance(1)
    return files, facts, tensors


def _moments(
    extractor: Extractor, vectors: WordVectors, sample: Sequence[Sentence]
) -> tuple[list[Tensor], list[Tensor]]:
    """Return those of the frozen layers, and of the top layers as the spans' network runs them."""
    network = extractor.predictor.network
    exact = WordVectors(vectors.config, vectors.device, stored=vectors.tensors())
    if not isinstance(exact.source, Encoder):
        raise InputError("this tagger has no encoder to prune, so pack it without a pool")
    frozen = exact.source.feed_forwards()

    def read() -> None:
        with progress_bar("Reading the pool", len(sample)) as advance:
            for part in by_words(sample, Sentence.length, WORDS_PER_BATCH):
                network.read(exact.batch(part, cache=False))
                advance(len(part))

    top = exact.top_layers().feed_forwards() if network.top else []
    moments = neuron_moments([*frozen, *top], read)
    return moments[: len(frozen)], moments[len(frozen) :]


def _task(extractor: Extractor[LSTMPredictor]) -> Mapping[str, Any]:
    predictor, decoding = extractor.predictor, extractor.decoding
    spans = predictor.network.config.span_width and predictor.scores_spans(bool(decoding.overlaps))
    return {"bar": predictor.threshold(decoding), "scores_spans": bool(spans)}


def _words(
    vectors: WordVectors, moments: Sequence[Tensor]
) -> tuple[dict[str, bytes], int, dict[str, Tensor]]:
    if isinstance(source := vectors.source, Pieces):
        table = source.module.weight.to(torch.float16)
        return {"tokenizer.json": source.tokenizer.encode()}, 0, {"table": table}
    assert isinstance(source, Encoder)
    graph, table = encoder_graph(source, moments)
    files = {"tokenizer.json": source.tokenizer.to_str().encode(), "encoder.onnx": graph}
    return files, source.window, {"table": table}
