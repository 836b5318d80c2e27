"""A tagger's torch modules as ONNX graphs, traced from the code that trains them."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, partial
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from episodes.text.sentences import Sentence
from metal.encoders.batch import Batch, Layout
from metal.encoders.encoder import Encoder
from metal.encoders.integers import FUNCTION, OPSET
from metal.encoders.layers import AttentionGroups, PretrainedLayers, Update
from metal.encoders.vectors import WordVectors
from metal.inference.graphs import graph_inputs
from metal.inference.search import WEIGHTS
from metal.inference.spelling import Spelling
from metal.network.decoder import POSITIONS, Decoder, search_step
from metal.network.matching import PlacedOntology
from metal.network.predictor import LSTMPredictor
from metal.runtime.randomness import initialising
from metal.storage.folders import prefixed, under

_TASK, _OWN = "task.", "own."
_SAMPLE = [
    Sentence(tuple(text.split()), focus=(1, 2))
    for text in ("One of them left early for a long trip", "It rained", "Nobody came to see us")
]
# The dimensions of a batch that vary. No other input has any, but a task's count of labels.
_OPEN: dict[str, Sequence[int]] = {"rows": (0, 1), "mask": (0, 3)}
_table: ContextVar[Tensor] = ContextVar("table")


def encoder_graph(encoder: Encoder, moments: Sequence[Tensor]) -> tuple[bytes, Tensor]:
    """It takes padded windows and their mask, and gives the vectors of the chosen pieces.

    Its input embeddings are returned apart, since a graph that held them would be slow to open.
    """
    ids, model = torch.arange(5, 26).view(3, 7), encoder.for_export(moments)
    table = model.get_input_embeddings().weight.detach().half()
    inputs = {"table": table, "ids": ids, "mask": (ids < 24).long(), "chosen": torch.arange(11)}
    model.set_input_embeddings(_GivenTable())
    varying = {"table": (), "ids": (0, 1), "mask": (0, 1), "chosen": (0,)}
    return _exported(_Encoder(model, encoder.config.layers), inputs, varying), table


@torch.no_grad()
def network_graphs(
    predictors: Sequence[LSTMPredictor],
    vectors: WordVectors,
    spans: bool,
    moments: Sequence[Tensor],
) -> tuple[bytes, bytes, list[dict[str, Tensor]]]:
    """Return a `GraphNetwork`'s two graphs for tasks on one network, and each task's inputs."""
    weights = [dict(one.network.named_parameters()) for one in predictors]
    differing = [k for k, v in weights[0].items() if any(one[k] is not v for one in weights)]
    tasks = [
        prefixed(_TASK, one.tensors()) | prefixed(_OWN, {name: own[name] for name in differing})
        for one, own in zip(predictors, weights, strict=True)
    ]
    # A dimension of 1 in the sample would be taken for fixed.
    largest = max(tasks, key=lambda task: sum(one.numel() for one in task.values()))
    arrays = graph_inputs(
        _SAMPLE, Spelling.of(_SAMPLE), vectors.batch(_SAMPLE).vectors.float().numpy()
    )
    batch = {name: torch.tensor(one) for name, one in arrays.items()}
    varying = {name: _OPEN.get(name, (0,)) for name in batch}
    for name, one in largest.items():
        sizes = zip(*(task[name].shape for task in tasks), strict=True)
        varying[name] = tuple(at for at, own in enumerate(sizes) if len(set(own)) > 1)
        batch[name] = one.detach().clone()

    top = predictors[0].network.top
    layers = top and vectors.top_layers().quickened(zip(top.down, top.up, strict=True), moments)
    module = _Network(predictors[0], layers, spans, list(batch))
    width = predictors[0].decoder.lstm.hidden_size
    return _exported(module, batch, varying), _step_graph(width), tasks


@torch.no_grad()
def matcher_graph(placed: PlacedOntology) -> bytes:
    """That of a `GraphTypes`."""
    width, owners = len(placed.matcher.mean), torch.tensor([0, 0, 1, 1, 2])
    inputs = {"heads": torch.ones(3, 2, width), "links": torch.ones(5, 2, width)}
    inputs |= {"owners": owners, "relations": owners + 1}
    return _exported(_Matcher(placed), inputs, dict.fromkeys(inputs, (0,)))


@cache
@torch.no_grad()
def _step_graph(width: int) -> bytes:
    """It has no weights of its own."""
    layout, inputs = Layout((1, 1, 1), torch.device("cpu")), torch.zeros(3, POSITIONS)
    with initialising():
        words = Decoder(POSITIONS, width).prepared(inputs, inputs, layout)
    weights, state = words[2 : 2 + WEIGHTS], words[2 + WEIGHTS :]
    sample = {f"input_{at}": one.clone() for at, one in enumerate((*weights, *words[:2], *state))}
    sentences = [*[()] * WEIGHTS, (0,), (0,), *[(2,)] * len(state)]
    return _exported(_Step(), sample, dict(zip(sample, sentences, strict=True)))


class _GivenTable(nn.Module):
    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, _table.get()).float()


class _Encoder(nn.Module):
    def __init__(self, model: nn.Module, layers: Sequence[int]) -> None:
        super().__init__()
        self.model, self.layers = model, layers

    def forward(self, *inputs: Tensor) -> Tensor:
        table, ids, mask, chosen = inputs
        _table.set(table)
        states = self.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return torch.cat([states[layer].flatten(0, 1)[chosen] for layer in self.layers], 1)


class _Network(nn.Module):
    def __init__(
        self, predictor: LSTMPredictor, merged: Any, spans: bool, names: Sequence[str]
    ) -> None:
        super().__init__()
        self.predictor, self.spans, self.names = predictor, spans, names
        self.network, self.merged, self.layers = predictor.network, merged, merged and merged.layers

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        given = dict(zip(self.names, inputs, strict=True))
        layout = Layout((), torch.device("cpu"))
        size = given["steps"].shape[0], given["starts"].shape[0]
        vars(layout).update(sentence=given["sentence"], starts=given["starts"], size=size)
        # ONNX Runtime's attention takes a row of the mask for each query.
        mask = given["mask"].expand(-1, -1, given["mask"].shape[3], -1)
        groups = AttentionGroups([given["rows"]], [mask], given["places"])
        # The graph's inputs stand for the lists that a batch otherwise has.
        parts: Any = {
            name: given[name] for name in ("vectors", "letters", "spelling", "gaps", "foci")
        }
        layers = partial(_Merged, self.merged, groups)
        batch = Batch(**parts, layout=layout, top_layers=layers, is_quick=True)

        predictor = self.predictor.with_tensors(under(_TASK, given))
        if own := under(_OWN, given):
            predictor = predictor.with_weights(own)
        scores = predictor.scores(predictor.network.read(batch), layout, self.spans)
        factors = scores.spans.factors() if scores.spans else (torch.zeros(1), torch.ones(1))
        decoder = predictor.decoder.prepared(scores.inputs, scores.positions, layout)
        return scores.types, *factors, *decoder


class _Merged(PretrainedLayers):
    """Top layers whose updates are in their weights already, for one batch."""

    def __init__(self, merged: Any, groups: AttentionGroups) -> None:
        self.layers, self.marks, self._groups = merged.layers, merged.marks, groups

    def merged(self, updates: Sequence[Update]) -> PretrainedLayers:
        return self

    def grouped(self, lengths: Sequence[int], device: torch.device) -> AttentionGroups:
        return self._groups


class _Matcher(nn.Module):
    def __init__(self, placed: PlacedOntology) -> None:
        super().__init__()
        self.matcher, self.types = placed.matcher, placed.types

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        given = dict(zip(("heads", "links", "owners", "relations"), inputs, strict=True))
        mentions = self.matcher.place(replace(self.types.structures, **given), False)
        roles = (
            self.matcher.roles(mentions, self.types).logits
            if len(self.types.links)
            else given["owners"] + 0
        )
        return self.matcher.types(mentions, self.types).logits, roles


class _Step(nn.Module):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return search_step(*inputs)


@torch.no_grad()
def _exported(
    module: nn.Module, inputs: Mapping[str, Tensor], varying: Mapping[str, Sequence[int]]
) -> bytes:
    shapes = tuple(dict.fromkeys(varying[name], torch.export.Dim.DYNAMIC) for name in inputs)
    for name in ("torch.onnx", "onnx_ir", "onnxscript"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            dynamic_shapes=(shapes,),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    graph.functions.append(onnx.parser.parse_function(FUNCTION))
    graph.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    # They hold stack traces, with this machine's paths.
    for part in (graph.graph, *graph.graph.node, *graph.graph.value_info, *graph.graph.initializer):
        del part.metadata_props[:]
    return bytes(graph.SerializeToString())
