"""What a model was trained on, so that a score is never taken for few-shot when it is not."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from episodes.sentences import Sentence, count_types
from episodes.words import well_formed


@dataclass(frozen=True)
class SeenCorpus:
    name: str
    role: str
    """ "train" or "dev"."""
    types: tuple[str, ...]
    fingerprints: np.ndarray = field(repr=False)

    @classmethod
    def of(cls, name: str, role: str, sentences: Sequence[Sentence]) -> Self:
        return cls(name, role, tuple(sorted(count_types(sentences))), _fingerprints(sentences))


@dataclass(frozen=True)
class History:
    corpora: tuple[SeenCorpus, ...] = ()
    step: int = 0
    dev_f1: float | None = None

    def overlap(self, types: Iterable[str], sentences: Iterable[Sentence]) -> list[dict[str, Any]]:
        """For each corpus that shares anything with a task: the types, and how many sentences."""
        folded, prints = {name.casefold() for name in types}, _fingerprints(sentences)
        overlaps = (
            {
                "corpus": corpus.name,
                "role": corpus.role,
                "types": [name for name in corpus.types if name.casefold() in folded],
                "sentences": int(np.isin(prints, corpus.fingerprints).sum()),
            }
            for corpus in self.corpora
        )
        return [one for one in overlaps if one["types"] or one["sentences"]]

    def facts(self) -> dict[str, Any]:
        corpora = [
            {
                "name": one.name,
                "role": one.role,
                "sentences": len(one.fingerprints),
                "types": one.types,
            }
            for one in self.corpora
        ]
        return {"corpora": corpora, "step": self.step, "dev_f1": self.dev_f1}

    def tensors(self) -> dict[str, Tensor]:
        return {f"seen.{at}": torch.tensor(one.fingerprints) for at, one in enumerate(self.corpora)}

    @classmethod
    def restore(cls, facts: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> Self:
        corpora = (
            SeenCorpus(one["name"], one["role"], tuple(one["types"]), tensors[f"seen.{at}"].numpy())
            for at, one in enumerate(facts["corpora"])
        )
        return cls(tuple(corpora), facts["step"], facts["dev_f1"])


def _fingerprints(sentences: Iterable[Sentence]) -> np.ndarray:
    keys = {well_formed(sentence.key).encode() for sentence in sentences}
    digests = sorted(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(b"".join(digests), "<i8")
