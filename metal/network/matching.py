"""An ontology as torch's matcher places it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from episodes.ontology import Ontology
from metal.encoders.vectors import WordVectors
from metal.inference.matching import Tuples, role_columns
from metal.network.matcher import Matcher, Placed
from metal.network.structures import Structures


@dataclass(frozen=True)
class PlacedOntology:
    matcher: Matcher
    ontology: Ontology
    vectors: WordVectors

    def type_logits(self, tuples: Tuples) -> np.ndarray:
        return self.matcher.types(self._place(tuples), self.types).logits.numpy(force=True)

    def role_logits(self, tuples: Tuples, name: str) -> np.ndarray:
        logits = self.matcher.roles(self._place(tuples), self.types).logits
        return logits[:, role_columns(self.ontology, name)].numpy(force=True)

    @cached_property
    def types(self) -> Placed:
        return self.matcher.place(Structures.of_types(self.ontology, self.vectors), True)

    def _place(self, tuples: Tuples) -> Placed:
        return self.matcher.place(Structures.of(tuples, self.vectors.device), False)
