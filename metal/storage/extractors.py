"""An extractor as the facts and the tensors of a tagger's folder."""

from typing import Any

from torch import Tensor
from torch.nn import Parameter

from episodes.ontology import describe
from metal.encoders.vectors import WordVectors
from metal.inference.decoding import Decoding
from metal.learners import new_learner
from metal.learners.events import ANY_ROLE, EventLearner
from metal.network.events import EventExtractor
from metal.network.extractor import Extractor
from metal.storage.folders import Stored, prefixed, under, weights_of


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
    events, saved = EventLearner(config, config.events, width), stored.facts["events"]
    events.to(vectors.device).eval().matcher.load_state_dict(under("matcher.", tensors))
    events.arguments.network.load_state_dict(under("shared.", tensors))
    ontology, roles = describe(saved["ontology"]), {}
    for number, (name, own) in enumerate(saved["roles"].items()):
        arguments = events.arguments.restore(under(f"{number}.head.", tensors))
        if weights := under(f"{number}.own.", tensors):
            arguments = arguments.with_weights({k: Parameter(v) for k, v in weights.items()})
        roles[name] = Extractor(arguments, Decoding.restore(ontology.roles[name], own))
    finder = Extractor(events.arguments.restore(under("finder.", tensors)), Decoding.of(ANY_ROLE))
    links = (config.events, ontology, roles, finder, events.matcher, vectors)
    return EventExtractor(predictor, decoding, *links)


def _of_arguments(extractor: EventExtractor) -> dict[str, Tensor]:
    """Return, of each type's network, only the weights that it does not share with the others."""
    finder = extractor.finder.predictor
    shared = dict(finder.network.named_parameters())
    found = {
        **finder.network.state_dict(prefix="shared."),
        **prefixed("finder.", finder.tensors()),
        **extractor.matcher.state_dict(prefix="matcher."),
    }
    for number, roles in enumerate(extractor.roles.values()):
        weights = roles.predictor.network.named_parameters()
        found |= {f"{number}.own.{name}": one for name, one in weights if one is not shared[name]}
        found |= prefixed(f"{number}.head.", roles.predictor.tensors())
    return found
