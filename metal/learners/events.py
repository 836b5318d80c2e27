"""What a model of events has beside its learner of triggers."""

from collections.abc import Mapping, Sequence
from typing import Self

import torch
from torch import Tensor, nn

from episodes.errors import InputError
from episodes.formats.event_rows import UNKNOWN
from episodes.matching import match_types
from episodes.ontology import Ontology
from episodes.text.events import arguments_of
from episodes.text.sentences import Sentence, count_types
from metal.config import Config, EventsConfig
from metal.encoders.vectors import WordVectors
from metal.inference.events import EventExtractor
from metal.inference.extractor import Extractor
from metal.inference.matching import ANY_ROLE, Matching
from metal.learners import Learner, new_learner
from metal.network.matcher import Matcher
from metal.network.matching import PlacedOntology
from metal.network.support import Support


class EventLearner(nn.Module):
    def __init__(self, config: Config, events: EventsConfig, vector_width: int) -> None:
        super().__init__()
        self.config = events
        # Each type has its own tuned network, so they had better share the top layers.
        changes = {"least_mentions": events.least_arguments, "encoder_rate": 0}
        tuning = config.tuning.model_copy(update=changes)
        own = config.model_copy(update={"network": events.network, "tuning": tuning})
        self.arguments: Learner = new_learner(own, vector_width, 0)
        layers = len(config.words.layers) if config.words.kind == "pretrained" else 1
        self.matcher = Matcher(vector_width, layers, events)

    def adapt(
        self,
        triggers: Extractor,
        ontology: Ontology,
        sentences: Sequence[Sentence],
        vectors: WordVectors,
        tuned: bool = True,
    ) -> EventExtractor:
        """`triggers` has learned from these sentences already."""
        ontology, sentences = match_types(sentences, ontology)
        roles = self.roles(ontology, sentences, vectors, tuned)
        links = (
            self.config,
            ontology,
            roles,
            self.matching(self.finder(vectors), ontology, vectors),
        )
        return EventExtractor(triggers.predictor, triggers.decoding, *links)

    def roles(
        self, ontology: Ontology, sentences: Sequence[Sentence], vectors: WordVectors, tuned: bool
    ) -> dict[str, Extractor]:
        """Return, for each type that has roles, the extractor of its arguments."""
        learn, roles = self.arguments.learn if tuned else self.arguments.adapt, {}
        for name, described in ontology.roles.items():
            if UNKNOWN in (name, *described):
                raise InputError("each labelled event needs a type, and each argument a role")
            if described:
                # Where only triggers were labelled, the roles go by their names.
                examples = arguments_of(sentences, name)
                support = Support.of(examples if count_types(examples) else [], described, vectors)
                roles[name] = Extractor(learn(support), support.decoding)
        return roles

    def matching(self, finder: Extractor, ontology: Ontology, vectors: WordVectors) -> Matching:
        return Matching(finder, PlacedOntology(self.matcher, ontology, vectors), vectors)

    def finder(self, vectors: WordVectors) -> Extractor:
        support = Support.of((), ANY_ROLE, vectors)
        return Extractor(self.arguments.adapt(support), support.decoding)

    @classmethod
    def restore(
        cls, config: Config, width: int, tensors: Mapping[str, Tensor], device: torch.device
    ) -> Self | None:
        if config.events is None:
            return None
        learner = cls(config, config.events, width)
        learner.load_state_dict(tensors)
        return learner.to(device).eval()
