"""Static vectors of word pieces, with their tokenizer. A distilled tagger keeps its own copy."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from metal.inference.word_pieces import WordCutter


class Pieces:
    def __init__(self, tokenizer: str, vectors: Tensor) -> None:
        """`tokenizer` is the JSON of one, and `vectors` has a row for each of its pieces."""
        self.tokenizer, self._cutter = tokenizer, WordCutter(Tokenizer.from_str(tokenizer))
        self.module = nn.EmbeddingBag.from_pretrained(vectors.half().float())

    @classmethod
    def restore(cls, tensors: Mapping[str, Tensor]) -> Self:
        return cls(tensors["tokenizer"].cpu().numpy().tobytes().decode(), tensors["weight"])

    def tensors(self) -> dict[str, Tensor]:
        tokenizer = torch.tensor(np.frombuffer(self.tokenizer.encode(), np.uint8))
        return {"tokenizer": tokenizer, "weight": self.module.weight.half()}

    def with_vectors(self, vectors: Tensor) -> Self:
        return type(self)(self.tokenizer, vectors)

    def encode(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """[words of all sentences, width] The mean over each word's pieces."""
        ids, sizes = self._cutter.pieces(chain.from_iterable(sentences))
        starts = sizes.cumsum() - sizes
        device = self.module.weight.device
        vectors: Tensor = self.module(*(torch.from_numpy(one).to(device) for one in (ids, starts)))
        return vectors
