"""From a batch of words to one state for each. Every kind of tagger starts with this."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from episodes.text.gaps import Gap
from metal.config import NetworkConfig
from metal.encoders.batch import Batch
from metal.inference.search import Position
from metal.network.convolutions import CharacterCNN, WordCNN
from metal.network.focus import Focus
from metal.network.layers import ablate, dropout
from metal.network.recurrent import CharacterLSTM, WordLSTM
from metal.network.top_layers import TopLayers
from metal.runtime.randomness import uniform_like

# A rare gap has few steps in which to grow as large as the vectors beside it.
_GAP_GAIN = 5
_CHARACTER_LEVELS = {"cnn": CharacterCNN, "lstm": CharacterLSTM}
_WORD_LEVELS = {"cnn": WordCNN, "lstm": WordLSTM}


@dataclass(frozen=True)
class EncodedText:
    """What the network makes of words before it knows the task."""

    states: Tensor  # [words, width]
    points: Tensor  # [words, point width], where likeness is a dot product
    prior: Tensor  # [words, positions], logits

    def split(self, sizes: Sequence[int]) -> list[EncodedText]:
        return list(
            map(EncodedText, *(one.split(sizes) for one in vars(self).values()), strict=True)
        )


class ContextEncoder(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("mean", torch.zeros(vector_width))
        self.register_buffer("deviation", torch.ones(vector_width))
        self.characters = _CHARACTER_LEVELS[config.characters](config.character_width)
        layers, top_width = config.top_shape
        self.top = (
            TopLayers(layers, top_width, config.rank, config.character_width) if layers else None
        )
        vector_width += top_width
        self.from_characters = nn.Linear(config.character_width, config.width, bias=False)
        self.from_vectors = nn.Linear(vector_width, config.width)
        self.context = _WORD_LEVELS[config.context](config)
        self.prior = nn.Linear(config.width, len(Position))
        self.point_width, self.learned_width = config.width, 0
        self.focus = Focus(vector_width, config) if config.focus_width else None
        self.gaps = nn.Parameter(torch.zeros(len(Gap), config.width)) if config.spacing else None
        if "characters" in config.without:
            ablate(self.from_characters)
            if self.top:
                ablate(self.top.from_characters)

    @torch.no_grad()
    def standardise_by(self, sample: Batch) -> None:
        self.mean, self.deviation = _moments(sample.vectors.to(self.mean))
        if self.top:
            self.top.marks.copy_(sample.top_layers().marks)
            self.top.mean, self.top.deviation = _moments(self.top_outputs(sample))

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        """A twin that uses `weights` in place of the parameters so named, and shares the rest."""
        tensors = (*self.named_parameters(), *self.named_buffers())
        return copy.deepcopy(self, {id(old): weights.get(name, old) for name, old in tensors})

    def reads_like(self, other: ContextEncoder) -> bool:
        """Whether the two share the weights that `read` uses, so that one reading serves both."""
        pairs = zip(self.named_parameters(), other.parameters(), strict=True)
        return self is other or all(
            mine is theirs or name.startswith(("mixer.", "decoder."))
            for (name, mine), theirs in pairs
        )

    def top_outputs(self, batch: Batch, characters: Tensor | None = None) -> Tensor:
        """[words, width] What the encoder's top layers give, which is most of the work."""
        assert self.top
        characters = self.characters(batch.letters) if characters is None else characters
        return self.top.forward(
            batch, characters, self.focus.for_top_layers(batch) if self.focus else 0
        )

    def read(self, batch: Batch, top_outputs: Tensor | None = None) -> EncodedText:
        characters, parts = self.characters(batch.letters), [batch.vectors]
        if self.top:
            parts.append(
                self.top_outputs(batch, characters) if top_outputs is None else top_outputs
            )
        spare = self.mean.new_zeros(batch.vectors.shape[0], self.learned_width)
        buffer = torch.cat([*parts, spare], 1).to(spare.dtype)
        rest = (0, buffer.shape[1] - len(self.mean))
        buffer.sub_(functional.pad(self.mean, rest))
        buffer.div_(functional.pad(self.deviation, rest, value=1))
        vectors = buffer[:, : self.from_vectors.in_features]
        from_vectors = self.from_vectors(vectors)
        if self.training and self.config.word_dropout:
            kept = uniform_like(from_vectors[:, :1]) >= self.config.word_dropout
            from_vectors = from_vectors * kept
        states = from_vectors + self.from_characters(characters).index_select(0, batch.spelling)
        if self.gaps is not None:
            states = states + _GAP_GAIN * self.gaps.index_select(0, batch.gaps)
        if self.focus:
            states = states + self.focus(vectors, batch)
        states = self.context(states, batch.layout)
        states = functional.layer_norm(states, states.shape[1:])
        states = dropout(states, self.config.dropout, self.training)
        return EncodedText(states, self.place(buffer, states), self.prior(states))

    def place(self, buffer: Tensor, states: Tensor) -> Tensor:
        """`buffer`, which is used up, has the vectors and `learned_width` spare columns."""
        return states


def _moments(vectors: Tensor) -> tuple[Tensor, Tensor]:
    deviation, mean = torch.std_mean(vectors, dim=0)
    # Some encoders have dimensions that never change.
    return mean, deviation.clamp(min=max(0.1 * deviation.median().item(), 1e-6))
