"""Mentions and types as the tuples that the matcher reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from episodes.ontology import Ontology
from episodes.text.sentences import Sentence
from metal.encoders.vectors import WordVectors
from metal.inference.matching import Mention, Relation, Tuples
from metal.network.support import name_sentence


@dataclass(frozen=True)
class Structures:
    """Heads (triggers or types), and what is linked to them (arguments or roles).

    Each has two readings: in context and alone, or by its name and with its description.
    """

    heads: Tensor  # [heads, 2, width]
    links: Tensor  # [links, 2, width]; an argument is read whole, and by its first word
    owners: Tensor  # [links], the head of each
    relations: Tensor  # [links]
    words: Tensor  # [words, width], those of the types' names and descriptions
    word_owners: Tensor  # [words]
    are_described: Tensor  # [types]

    @classmethod
    def of_mentions(cls, mentions: Sequence[Mention], vectors: WordVectors) -> Self:
        return cls.of(Tuples.of(mentions, vectors), vectors.device)

    @classmethod
    def of_types(cls, ontology: Ontology, vectors: WordVectors) -> Self:
        """Types and roles in the order of their names, as a tagger has them."""
        names = sorted(ontology)
        roles = [sorted(ontology.roles[name].items()) for name in names]
        entries = [*((name, ontology[name]) for name in names), *(r for own in roles for r in own)]
        rows = vectors.lookup([one for entry in entries for one in texts_of(*entry)])
        numbers = [(at, Relation.SELF) for at, own in enumerate(roles) for _ in own]
        heads, device = rows[: 2 * len(names)], vectors.device
        structures = cls.of(Tuples(heads, rows[len(heads) :], numbers), device)
        sizes = torch.tensor(list(map(len, heads[1::2])), device=device)
        words = torch.cat(heads[1::2]).to(structures.heads)
        described = torch.tensor([bool(ontology[name]) for name in names], device=device)
        owners = torch.repeat_interleave(sizes)
        return replace(structures, words=words, word_owners=owners, are_described=described)

    @classmethod
    def of(cls, tuples: Tuples, device: torch.device) -> Self:
        heads, links, numbers = tuples.heads, tuples.links, tuples.numbers
        means = [rows.mean(0, True, dtype=torch.float32) for rows in (*heads, *links)]
        pairs = torch.cat(means).to(device).unflatten(0, (-1, 2))
        owners, relations = torch.tensor(numbers, dtype=torch.long, device=device).view(-1, 2).T
        count = len(heads) // 2
        return cls(
            pairs[:count], pairs[count:], owners, relations, pairs[:0, 0], owners[:0], owners[:0]
        )


def texts_of(name: str, description: str) -> tuple[Sentence, Sentence]:
    return name_sentence(name), name_sentence(name, description)
