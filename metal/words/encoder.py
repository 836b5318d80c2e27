"""Word vectors from a Hugging Face encoder: the mean over each word's pieces."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from episodes.errors import InputError
from episodes.words import Extent, join_words, well_formed
from metal.config import WordsConfig

_WINDOW = 256
_PIECES_PER_BATCH = 2048
# Neither loading a model nor calling a fast tokenizer is safe in two threads at once.
_ONE_THREAD = threading.Lock()


def pin_revision(config: WordsConfig) -> WordsConfig:
    """Fix the encoder's version, since a model is only right on the features it learned from."""
    if config.file:
        return config
    folder = Path(config.encoder).expanduser()
    if folder.is_dir():
        pinned = {"encoder": str(folder.resolve()), "revision": _digest(folder)}
    else:
        from huggingface_hub import hf_hub_download

        with _loading(config.encoder):
            snapshot = hf_hub_download(config.encoder, "config.json", revision=config.revision)
        pinned = {"revision": Path(snapshot).parent.name}
    return config.model_copy(update=pinned)


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.glob("[!.]*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@contextmanager
def _loading(encoder: str) -> Iterator[None]:
    from transformers.utils import logging

    # Its report on the unused language-model head would only alarm.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"cannot load the encoder {encoder!r}: {cause}") from error


class Encoder:
    """Loads on first use, so that work on cached features never pays for it."""

    def __init__(
        self, config: WordsConfig, device: torch.device, precision: str = "float32"
    ) -> None:
        self.config, self.device = config, device
        halved = precision == "bfloat16" and _has_bfloat16(device)
        self.dtype = torch.bfloat16 if halved else torch.float32

    @property
    def identity(self) -> str:
        """Everything but the text that the features depend on."""
        config = self.config
        return f"{config.encoder}@{config.revision} {config.layers} {self.dtype} {_WINDOW}"

    @property
    def width(self) -> int:
        if self.config.kind == "static":
            return int(self._table.embedding_dim)
        return int(self._transformer.config.hidden_size) * len(self.config.layers)

    @property
    def module(self) -> nn.Module:
        """The weights that fine-tuning changes."""
        module: nn.Module = self._table if self.config.kind == "static" else self._transformer
        return module

    def encode(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """[words of all sentences, width] A word with no pieces gets zeros.

        A long sentence is read in overlapping windows, and every reading of a piece counts.
        """
        texts, extents = zip(*map(join_words, sentences), strict=True)
        with _ONE_THREAD:
            window, width = min(_WINDOW, self._tokenizer.model_max_length), self.width
            windows = self._tokenizer(
                [well_formed(text) for text in texts],
                truncation=True,
                max_length=window,
                stride=window // 4,
                return_overflowing_tokens=True,
                return_offsets_mapping=True,
                split_special_tokens=True,
            )
        # Laying the texts end to end lets one search place the pieces of a whole batch.
        shifts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        words = _shifted(extents, shifts)
        totals = torch.zeros(len(words), width, device=self.device)
        counts = torch.zeros(len(words), 1, device=self.device)
        pieces, offsets = windows["input_ids"], windows["offset_mapping"]
        owners = np.array(windows["overflow_to_sample_mapping"])
        for rows in _batches_by_length(pieces):
            vectors = self._piece_vectors([pieces[row] for row in rows])
            places = _shifted([offsets[row] for row in rows], shifts[owners[rows]])
            piece, word = (torch.from_numpy(at).to(self.device) for at in _overlaps(places, words))
            totals.index_add_(0, word, vectors[piece].float())
            counts.index_add_(0, word, counts.new_ones(len(word), 1))
        return totals.div_(counts.clamp_(min=1))

    def _piece_vectors(self, windows: list[list[int]]) -> Tensor:
        """[pieces of all windows, width]"""
        rows = [torch.tensor(window) for window in windows]
        if self.config.kind == "static":
            return self._table.forward(torch.cat(rows).to(self.device))
        padding = self._tokenizer.pad_token_id or 0
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)
        real = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        ids, real = ids.to(self.device), real.to(self.device)
        output = self._transformer(ids, attention_mask=real.long(), output_hidden_states=True)
        return torch.cat([output.hidden_states[layer][real] for layer in self.config.layers], 1)

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        folder = Path(self.config.encoder)
        if folder.is_absolute() and _digest(folder) != self.config.revision:
            raise InputError(f"the encoder in {folder} has changed or gone since training")
        return self._load(AutoTokenizer)

    @cached_property
    def _table(self) -> nn.Embedding:
        from transformers import AutoModel

        table: nn.Embedding = self._load(AutoModel).get_input_embeddings()
        return table.to(self.device)

    @cached_property
    def _transformer(self) -> Any:
        from transformers import AutoConfig, AutoModel

        settings = self._load(AutoConfig)
        if max(self.config.layers) > settings.num_hidden_layers:
            raise InputError(
                f"words.layers asks for layer {max(self.config.layers)}, "
                f"but {self.config.encoder} has {settings.num_hidden_layers}"
            )
        settings.num_hidden_layers = max(*self.config.layers, 1)  # later ones would be wasted
        return self._load(AutoModel, config=settings, dtype=self.dtype).to(self.device).eval()

    def _load(self, loader: Any, **options: Any) -> Any:
        with _loading(self.config.encoder):
            return loader.from_pretrained(
                self.config.encoder,
                revision=self.config.revision,
                trust_remote_code=False,
                **options,
            )


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _batches_by_length(windows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    longest_first = sorted(range(len(windows)), key=lambda row: -len(windows[row]))
    at = 0
    while at < len(windows):
        size = _PIECES_PER_BATCH // max(len(windows[longest_first[at]]), 1)
        yield longest_first[at : at + size]
        at += size


def _shifted(groups: Sequence[Sequence[Extent]], shifts: np.ndarray) -> np.ndarray:
    """[extents of all groups, 2], each group moved by its shift."""
    flat = np.array([extent for group in groups for extent in group], dtype=np.int64)
    sizes = [len(group) for group in groups]
    return np.asarray(flat.reshape(-1, 2) + np.repeat(shifts[: len(groups)], sizes)[:, None])


def _overlaps(pieces: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (piece, word) pair that shares a character. A Chinese piece may cover several words."""
    first = np.searchsorted(words[:, 1], pieces[:, 0], side="right")
    sizes = (np.searchsorted(words[:, 0], pieces[:, 1]) - first).clip(min=0)
    sizes[pieces[:, 0] == pieces[:, 1]] = 0
    piece = np.repeat(np.arange(len(pieces)), sizes)
    return piece, first[piece] + np.arange(len(piece)) - (sizes.cumsum() - sizes)[piece]
