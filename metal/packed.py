"""A tagger that `metal pack` wrote, which needs neither torch nor any download."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import safetensors.numpy

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.ontology import describe
from metal.base_tagger import BaseTagger
from metal.config import Config, NetworkConfig
from metal.inference.decoding import Decoding
from metal.inference.events import EventExtractor
from metal.inference.extractor import Extractor
from metal.inference.graphs import (
    Graph,
    GraphFeatures,
    GraphNetwork,
    GraphPredictor,
    GraphTypes,
    GraphVectors,
)
from metal.inference.matching import ANY_ROLE, Matching
from metal.storage import folders
from metal.storage.history import History


@dataclass(frozen=True, eq=False, repr=False)
class PackedTagger(BaseTagger[GraphVectors]):
    """It tags and is evaluated as a `Tagger` is, on a CPU."""

    @classmethod
    def load(cls, path: StrPath, device: str = "auto", *, exact: bool = False) -> Self:
        if exact or device not in ("auto", "cpu"):
            raise InputError(
                "a packed tagger runs in 8 bits on a CPU; "
                "for --exact or a GPU, use the tagger that it was packed from"
            )
        folder = folders.find(path)
        facts = folders.manifest(folder, folders.PACKED)
        try:
            return cls._restore(folder, facts)
        except (FileNotFoundError, KeyError, TypeError) as error:
            raise folders.damaged(path, str(error)) from None

    @classmethod
    def _restore(cls, folder: Path, facts: Mapping[str, Any]) -> Self:
        def checked(name: str) -> Path:
            if folders.checksum(folder / name) != facts["files"][name]:
                raise folders.damaged(folder, f"{name} does not match its checksum")
            return folder / name

        def predictors(name: str, settings: NetworkConfig) -> list[GraphPredictor]:
            if name not in facts["tasks"]:
                return []
            graphs = Graph(checked(f"{name}.onnx")), Graph(checked(f"{name}-step.onnx"))
            network = GraphNetwork(settings, *graphs)
            return [
                GraphPredictor(network, folders.under(f"{name}.{at}.", arrays), **task)
                for at, task in enumerate(facts["tasks"][name])
            ]

        config = Config.model_validate(facts["config"])
        arrays = safetensors.numpy.load_file(checked(folders.WEIGHTS))
        encoder = Graph(checked("encoder.onnx")) if facts["window"] else None
        words = checked("tokenizer.json").read_text("utf-8"), facts["window"], config.words.case
        vectors = GraphVectors(arrays["table"], encoder, *words)
        [predictor] = predictors("spans", config.network)
        extractor = Extractor(predictor, Decoding.restore(facts["types"], facts))
        if config.events:
            ontology, saved = describe(facts["events"]["ontology"]), facts["events"]["roles"]
            own = predictors("arguments", config.events.network)
            roles = {
                name: Extractor(one, Decoding.restore(ontology.roles[name], saved[name]))
                for name, one in zip(saved, own, strict=False)
            }
            matching = None
            if len(own) > len(roles):
                finder = Extractor(own[-1], Decoding.of(ANY_ROLE))
                matching = Matching(
                    finder, GraphTypes(Graph(checked("matcher.onnx")), ontology), vectors
                )
            links = (config.events, ontology, roles, matching)
            extractor = EventExtractor(predictor, extractor.decoding, *links)
        return cls(config, History.restore(facts, arrays), vectors, extractor, facts["types"])

    def _features(self) -> GraphFeatures:
        return GraphFeatures(self.vectors)
