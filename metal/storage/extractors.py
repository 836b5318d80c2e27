"""An extractor as the facts and the tensors of a tagger's folder."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor
from torch.nn import Parameter

from episodes.ontology import Ontology, describe
from metal.config import NetworkConfig
from metal.encoders.vectors import WordVectors
from metal.inference.decoding import Decoding
from metal.inference.events import EventExtractor
from metal.inference.extractor import Extractor
from metal.inference.matching import ANY_ROLE
from metal.learners import Learner, new_learner
from metal.learners.distillation import all_roles
from metal.learners.events import EventLearner
from metal.network.matching import PlacedOntology
from metal.network.supervised import SupervisedNetwork
from metal.storage.folders import prefixed, under
from metal.storage.weights import Stored, weights_of


def facts(extractor: Extractor) -> dict[str, Any]:
    found = extractor.decoding.facts()
    if isinstance(extractor, EventExtractor):
        roles = {name: facts(one) for name, one in extractor.roles.items()}
        found["events"] = {"ontology": extractor.ontology.to_json(), "roles": roles}
    return found


def tensors(extractor: Extractor) -> dict[str, Tensor]:
    predictor = extractor.predictor
    found = weights_of(predictor.network, "network.") | prefixed("head.", predictor.tensors())
    if isinstance(extractor, EventExtractor):
        found |= prefixed("events.", _of_arguments(extractor))
    return found


def restore(stored: Stored, vectors: WordVectors) -> Extractor:
    config, types = stored.config, stored.facts["types"]
    tensors = {name: one.to(vectors.device) for name, one in stored.part("head.").items()}
    learner = new_learner(config, width := len(stored.tensors["network.mean"]), len(types))
    learner.network.load_state_dict(stored.part("network."))
    predictor = learner.to(vectors.device).eval().restore(tensors)
    decoding = Decoding.restore(types, stored.facts)
    if config.events is None:
        return Extractor(predictor, decoding)

    tensors = {name: one.to(vectors.device) for name, one in stored.part("events.").items()}
    saved = stored.facts["events"]
    ontology = describe(saved["ontology"])
    tasks = {k: Decoding.restore(ontology.roles[k], own) for k, own in saved["roles"].items()}
    if config.learner.name == "supervised":
        network = config.events.network.above(config.words, width)
        roles, matching = _students(network, ontology, tasks, tensors), None
    else:
        events = EventLearner(config, config.events, width).to(vectors.device).eval()
        events.matcher.load_state_dict(under("matcher.", tensors))
        roles = _adapted(events.arguments, tasks, tensors)
        finder = events.arguments.restore(under("finder.", tensors))
        matching = events.matching(Extractor(finder, Decoding.of(ANY_ROLE)), ontology, vectors)
    return EventExtractor(predictor, decoding, config.events, ontology, roles, matching)


def _adapted(
    learner: Learner, tasks: Mapping[str, Decoding], tensors: Mapping[str, Tensor]
) -> dict[str, Extractor]:
    learner.network.load_state_dict(under("shared.", tensors))
    roles = {}
    for number, (name, decoding) in enumerate(tasks.items()):
        arguments = learner.restore(under(f"{number}.head.", tensors))
        if weights := under(f"{number}.own.", tensors):
            arguments = arguments.with_weights({k: Parameter(v) for k, v in weights.items()})
        roles[name] = Extractor(arguments, decoding)
    return roles


def _students(
    config: NetworkConfig,
    ontology: Ontology,
    tasks: Mapping[str, Decoding],
    tensors: Mapping[str, Tensor],
) -> dict[str, Extractor]:
    if not tasks:
        return {}
    names, mean = all_roles(ontology), tensors["shared.mean"]
    network = SupervisedNetwork(len(mean), config, len(names)).to(mean.device).eval()
    network.load_state_dict(under("shared.", tensors))
    return {name: Extractor(network.among(names, one.types), one) for name, one in tasks.items()}


def _of_arguments(extractor: EventExtractor) -> dict[str, Tensor]:
    """Return, of each type's network, only the weights that it does not share with the others."""
    if not (matching := extractor.matching):
        student = next((one.predictor.network for one in extractor.roles.values()), None)
        return weights_of(student, "shared.") if student else {}
    assert isinstance(matching.types, PlacedOntology)
    finder = matching.finder.predictor
    shared = dict(finder.network.named_parameters())
    found = {
        **weights_of(finder.network, "shared."),
        **prefixed("finder.", finder.tensors()),
        **matching.types.matcher.state_dict(prefix="matcher."),
    }
    for number, roles in enumerate(extractor.roles.values()):
        weights = roles.predictor.network.named_parameters()
        found |= {f"{number}.own.{name}": one for name, one in weights if one is not shared[name]}
        found |= prefixed(f"{number}.head.", roles.predictor.tensors())
    return found
