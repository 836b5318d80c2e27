"""What a model was trained on, so that a score is never taken for few-shot when it is not."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from episodes.errors import listing
from episodes.text.sentences import Sentence, count_types
from episodes.text.units import well_formed
from metal.config.data import CorpusConfig, DataConfig

SUPPORT = "support"
_LISTED_TYPES = 100


@dataclass(frozen=True)
class SeenCorpus:
    name: str
    role: str
    """ "train", "dev", or `SUPPORT` for what a tagger was adapted on."""
    types: tuple[str, ...]
    other_names: tuple[str, ...]
    """What else training called these types."""
    fingerprints: np.ndarray = field(repr=False)
    unlisted_types: int = 0
    """A taxonomy may have thousands, of which only the commonest are listed."""

    @classmethod
    def of(
        cls, corpus: CorpusConfig, role: str, sentences: Sequence[Sentence], data: DataConfig
    ) -> Self:
        counts = count_types(sentences)
        types = set(dict(counts.most_common(_LISTED_TYPES if corpus.taxonomy else None)))
        broad = {parent for parent, narrow in data.parents.items() if types.intersection(narrow)}
        entries = (
            e for table in data.names.values() for n in types | broad for e in table.get(n, ())
        )
        others = (
            broad | {entry.partition(": ")[0] for entry in entries} if role == "train" else set()
        )
        return cls(
            corpus.path,
            role,
            tuple(sorted(types)),
            tuple(sorted(others - types)),
            _fingerprints(sentences),
            len(counts) - len(types),
        )

    def holds(self, other: Self) -> bool:
        alike = (self.name, self.role) == (other.name, other.role)
        has_types = set(other.types) <= set(self.types)
        return alike and has_types and bool(np.isin(other.fingerprints, self.fingerprints).all())


@dataclass(frozen=True)
class History:
    corpora: tuple[SeenCorpus, ...] = ()
    step: int = 0
    dev_f1: float | None = None
    agreement: Mapping[str, float] | None = None
    """A distilled tagger's scores against its teacher, on text that was held back."""

    @classmethod
    def of(cls, met: Iterable[SeenCorpus], step: int, dev_f1: float | None) -> Self:
        """A recipe may list one corpus twice, in two letter cases, which counts once."""
        corpora: list[SeenCorpus] = []
        for one in met:
            if not any(other.holds(one) for other in corpora):
                corpora.append(one)
        return cls(tuple(corpora), step, dev_f1)

    def with_support(self, sentences: Iterable[Sentence]) -> Self:
        support = SeenCorpus(SUPPORT, SUPPORT, (), (), _fingerprints(sentences))
        return (
            replace(self, corpora=(*self.corpora, support)) if len(support.fingerprints) else self
        )

    @property
    def seen_types(self) -> set[str]:
        return {name for one in self.corpora if one.role == "train" for name in one.types}

    def overlap(self, types: Iterable[str], sentences: Iterable[Sentence]) -> list[dict[str, Any]]:
        """For each corpus that shares anything with a task: the types, and how many sentences."""
        folded, prints = set(map(_folded, types)), _fingerprints(sentences)
        overlaps = (
            {
                "corpus": corpus.name,
                "role": corpus.role,
                "types": [n for n in (*corpus.types, *corpus.other_names) if _folded(n) in folded],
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
                "other_names": one.other_names,
                "unlisted_types": one.unlisted_types,
            }
            for one in self.corpora
        ]
        agreement = {"agreement": self.agreement} if self.agreement else {}
        return {"corpora": corpora, "step": self.step, "dev_f1": self.dev_f1, **agreement}

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"seen.{at}": one.fingerprints for at, one in enumerate(self.corpora)}

    @classmethod
    def restore(cls, facts: Mapping[str, Any], tensors: Mapping[str, Any]) -> Self:
        corpora = (
            SeenCorpus(
                one["name"],
                one["role"],
                tuple(one["types"]),
                tuple(one["other_names"]),
                np.asarray(tensors[f"seen.{at}"]),
                one.get("unlisted_types", 0),
            )
            for at, one in enumerate(facts["corpora"])
        )
        return cls(tuple(corpora), facts["step"], facts["dev_f1"], facts.get("agreement"))


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _fingerprints(sentences: Iterable[Sentence]) -> np.ndarray:
    keys = {well_formed(sentence.key).encode() for sentence in sentences}
    digests = sorted(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(b"".join(digests), "<i8")


def overlap_note(overlap: Mapping[str, Any]) -> str:
    """Return one row of `History.overlap` as a message."""
    if overlap["role"] == SUPPORT:
        return (
            f"The tagger was adapted on {overlap['sentences']:,} of these sentences, "
            "so the scores are higher than new text would get"
        )
    return (
        "Overlap with the model's {role} corpus {corpus}: {sentences} sentences; ".format_map(
            overlap
        )
        + f"types: {listing(overlap['types'])}"
    )
