"""Zero-shot events (Huang et al. 2018): mentions and types in one space, through one CNN.

A mention's tuples are composed by a matrix for each relation, and a type's by a tensor.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.config import EventsConfig
from metal.inference.matching import Relation
from metal.network.context import ContextEncoder
from metal.network.layers import dropout
from metal.network.structures import Structures

_MARGIN, _DROPOUT, _FILTERS, _GAIN = 0.3, 0.4, 128, 4
_NEVER = -1e4


@dataclass(frozen=True)
class Placed:
    """Mentions or types as the matcher compares them."""

    heads: Tensor  # [heads, readings, layers, width], the encoder's, of unit length
    links: Tensor  # [links, 2, layers, width]
    words: Tensor  # [words of the types' descriptions, layers, width]
    wholes: Tensor  # [heads, filters], the CNN's, of unit length
    tuples: Tensor  # [links, filters]
    structures: Structures


@dataclass(frozen=True)
class Likeness:
    """[items, choices] by the encoder's own cosines, and by the CNN's."""

    lexical: Tensor
    structural: Tensor
    log_sharpness: Tensor
    share: float

    @property
    def logits(self) -> Tensor:
        return self.lexical + self.share * self.log_sharpness.exp() * self.structural

    def loss(self, truth: Tensor) -> Tensor:
        """The two learn apart, since on seen types the CNN would leave the cosines nothing.

        The CNN's is a margin ranking loss. The last term only scales its likenesses.
        """
        right = self.structural.gather(1, truth[:, None])
        rivals = (_MARGIN + self.structural - right).scatter(1, truth[:, None], 0).amax(1)
        scaled = self.log_sharpness.exp() * self.structural.detach()
        fits = (functional.cross_entropy(x, truth, reduction="sum") for x in (self.lexical, scaled))
        return sum(fits, rivals.sum() / _MARGIN) / max(len(truth), 1)


class Matcher(nn.Module):
    centres: Tensor
    mean: Tensor
    deviation: Tensor

    def __init__(self, vector_width: int, layers: int, config: EventsConfig) -> None:
        super().__init__()
        width, self.layers, self.config = config.matcher_width, layers, config
        self.register_buffer("centres", torch.zeros(2, 2, 2, vector_width))
        self.register_buffer("mean", torch.zeros(vector_width))
        self.register_buffer("deviation", torch.ones(vector_width))
        self.narrow = nn.ModuleList(nn.Linear(2 * vector_width, width) for _ in range(2))
        self.relations = nn.Parameter(torch.eye(2 * width).repeat(len(Relation), 1, 1))
        self.relation_bias = nn.Parameter(torch.randn(len(Relation), 2 * width) / 2)
        self.tensor = nn.Parameter(torch.zeros(width * width, 2 * width))
        self.convolve = nn.Linear(2 * width, _FILTERS)
        self.mixer = nn.ParameterDict(
            {
                "types": torch.full((2, 2, 4, layers), 0.5),
                "roles": torch.full((2, 2, layers), 0.3),
                "none": torch.tensor([1.0, 0.3]),
                "log_sharpness": torch.tensor([2.0, 2.0]),
            }
        )

    def standardise_by(
        self, mentions: Structures, types: Structures, reader: ContextEncoder
    ) -> None:
        self.mean.copy_(reader.mean)
        self.deviation.copy_(reader.deviation)
        for side, one in enumerate((mentions, types)):
            self.centres[side] = torch.stack([one.heads.mean(0), one.links.mean(0)]).nan_to_num()

    def place(self, structures: Structures, are_types: bool) -> Placed:
        owners, centres = structures.owners, self.centres[int(are_types)]
        heads = (structures.heads - centres[0]) / self.deviation
        links = (structures.links - centres[1]) / self.deviation
        words = (structures.words - self.mean) / self.deviation
        first, second = (
            narrow(dropout(one.flatten(1), _DROPOUT, self.training)).tanh()
            for narrow, one in zip(self.narrow, (heads, links), strict=True)
        )
        tuples = torch.cat([first[owners], second], 1)
        if are_types:
            tuples = tuples + (first[owners, :, None] * second[:, None]).flatten(1) @ self.tensor
            roles = heads.new_zeros(len(heads), 1, heads.shape[2]).index_add(
                0, owners, links[:, :1]
            )
            heads = torch.cat([heads, roles], 1)
        else:
            by_relation = (tuples @ self.relations + self.relation_bias[:, None]).transpose(0, 1)
            tuples = by_relation[torch.arange(tuples.shape[0]), structures.relations]
        # A filter spans one tuple, so their order plays no part. A head alone is a tuple too.
        maps = self.convolve(tuples).tanh()
        pooled = self.convolve(functional.pad(first, (0, first.shape[1]))).tanh()
        if self.config.structure:
            pooled = pooled.scatter_reduce(0, owners[:, None].expand_as(maps), maps, "amax")
        parts = [one.unflatten(-1, (self.layers, -1)) for one in (heads, links, words)]
        heads, links, words, pooled, maps = (
            functional.normalize(one, dim=-1) for one in (*parts, pooled, maps)
        )
        return Placed(heads, links, words, pooled, maps, structures)

    def types(self, mentions: Placed, types: Placed) -> Likeness:
        """The last choice is what a type must beat: no listed type."""
        cosines = torch.einsum("mald,tbld->mtabl", mentions.heads, types.heads)
        # A definition often has the very word that a trigger is a form of.
        by_word = torch.einsum("mald,wld->mwal", mentions.heads, types.words)
        owners = types.structures.word_owners[None, :, None, None].expand_as(by_word)
        nearest = torch.zeros_like(cosines[:, :, :, 0]).scatter_reduce(1, owners, by_word, "amax")
        features = torch.cat([cosines, nearest[:, :, :, None]], 3).flatten(2)
        none = self.mixer["none"].expand(features.shape[0], 2)
        # A name alone is weighed otherwise than one with a description.
        weights = self.mixer["types"].flatten(1)[types.structures.are_described.long()]
        lexical = _GAIN * torch.cat([(features * weights).sum(2), none[:, :1]], 1)
        structural = torch.cat([mentions.wholes @ types.wholes.T, none[:, 1:]], 1)
        return Likeness(lexical, structural, self.mixer["log_sharpness"][0], self.config.type_share)

    def roles(self, mentions: Placed, types: Placed, chosen: Tensor | None = None) -> Likeness:
        """Each argument against the roles of all types, or only those of its `chosen` type."""
        weighted = torch.einsum("abl,rbld->rald", self.mixer["roles"], types.links)
        lexical = _GAIN * mentions.links.flatten(1) @ weighted.flatten(1).T
        structural = mentions.tuples @ types.tuples.T
        if chosen is not None:
            others = chosen[mentions.structures.owners, None] != types.structures.owners
            lexical, structural = (one.masked_fill(others, _NEVER) for one in (lexical, structural))
        return Likeness(lexical, structural, self.mixer["log_sharpness"][1], self.config.role_share)
