"""Word vectors from a Hugging Face encoder: the mean over each word's pieces."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from episodes.errors import InputError
from episodes.words import Extent, join_words, well_formed
from metal.config import WordsConfig
from metal.words import passes
from metal.words.integers import has_integers, to_integers
from metal.words.pieces import Pieces

_WINDOW = 256
_PIECES_PER_BATCH = {"cpu": 1024}
_PIECES_ON_A_GPU = 32_768
# Shows which dimensions run large. Changing it changes the features.
_SAMPLE = (
    "In May 2019, Dr. O'Neill of the Lyon-based firm Aventis (AVE) said: \"We can't give 20 mg!\"",
    "the river floods each spring and farmers move their cattle north to higher ground",
    "Does p53 regulate apoptosis in T cells? See https://example.org/a_b; it costs $4.50 #science",
    "昨天,李明在北京的一家公司签了合同。 Der Zug nach München fährt um acht ab.",
)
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
        """A "quick" `precision` is float16 on a GPU, and for a BERT on a CPU, 8-bit integers."""
        self.config, self.device, self._is_quick = config, device, precision == "quick"
        self.dtype = torch.float16 if self._is_quick and device.type == "cuda" else torch.float32
        if precision == "bfloat16" and _has_bfloat16(device):
            self.dtype = torch.bfloat16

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
                return_attention_mask=False,
                return_token_type_ids=False,
                split_special_tokens=True,
            )
        # Laying the texts end to end lets one search place the pieces of a whole batch.
        shifts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        words = _shifted(extents, shifts)
        totals = torch.zeros(len(words), width, device=self.device)
        counts = torch.zeros(len(words), 1, device=self.device)
        pieces, offsets = windows["input_ids"], windows["offset_mapping"]
        owners = np.array(windows["overflow_to_sample_mapping"])
        for rows in _batches_by_length(
            pieces, _PIECES_PER_BATCH.get(self.device.type, _PIECES_ON_A_GPU)
        ):
            vectors = self._piece_vectors([pieces[row] for row in rows])
            places = _shifted([offsets[row] for row in rows], shifts[owners[rows]])
            piece, word = (torch.from_numpy(at).to(self.device) for at in _overlaps(places, words))
            totals.index_add_(0, word, vectors[piece].float())
            counts.index_add_(0, word, counts.new_ones(len(word), 1))
        return totals.div_(counts.clamp_(min=1))

    def pieces(self) -> Pieces:
        """Its input embeddings, to use without it."""
        return Pieces(self._tokenizer.backend_tokenizer.to_str(), self._table.weight.detach())

    def _piece_vectors(self, windows: list[list[int]]) -> Tensor:
        """[pieces of all windows, width]"""
        if self.config.kind == "static":
            ids = torch.tensor([piece for window in windows for piece in window])
            return self._table.forward(ids.to(self.device))
        model, layers = self._transformer, self.config.layers
        if model.config._attn_implementation == passes.UNPADDED:
            return passes.unpadded_pass(model, windows, layers)
        return passes.padded_pass(model, windows, layers, self._tokenizer.pad_token_id or 0)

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
        from transformers import AttentionInterface, AutoConfig, AutoModel

        settings = self._load(AutoConfig)
        if max(self.config.layers) > settings.num_hidden_layers:
            raise InputError(
                f"words.layers asks for layer {max(self.config.layers)}, "
                f"but {self.config.encoder} has {settings.num_hidden_layers}"
            )
        settings.num_hidden_layers = max(*self.config.layers, 1)  # later ones would be wasted
        is_unpadded = settings.model_type == "bert" and self.device.type == "cpu"
        options = {"attn_implementation": passes.UNPADDED} if is_unpadded else {}
        AttentionInterface.register(passes.UNPADDED, passes.attend_within_windows)
        model = self._load(AutoModel, config=settings, dtype=self.dtype, **options).eval()
        if is_unpadded and self._is_quick and has_integers(self.device):
            sample = self._tokenizer(list(_SAMPLE), truncation=True)["input_ids"]
            to_integers(model.encoder, lambda: passes.unpadded_pass(model, sample, [0]))
        return model.to(self.device)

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


def _batches_by_length(windows: Sequence[Sequence[int]], pieces: int) -> Iterator[list[int]]:
    longest_first = sorted(range(len(windows)), key=lambda row: -len(windows[row]))
    at = 0
    while at < len(windows):
        size = pieces // max(len(windows[longest_first[at]]), 1)
        yield longest_first[at : at + size]
        at += size


def _shifted(groups: Sequence[Sequence[Extent]], shifts: np.ndarray) -> np.ndarray:
    """[extents of all groups, 2], each group moved by its shift."""
    flat = np.fromiter(chain.from_iterable(chain.from_iterable(groups)), np.int64)
    sizes = [len(group) for group in groups]
    return np.asarray(flat.reshape(-1, 2) + np.repeat(shifts[: len(groups)], sizes)[:, None])


def _overlaps(pieces: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (piece, word) pair that shares a character. A Chinese piece may cover several words."""
    first = np.searchsorted(words[:, 1], pieces[:, 0], side="right")
    sizes = (np.searchsorted(words[:, 0], pieces[:, 1]) - first).clip(min=0)
    sizes[pieces[:, 0] == pieces[:, 1]] = 0
    piece = np.repeat(np.arange(len(pieces)), sizes)
    return piece, first[piece] + np.arange(len(piece)) - (sizes.cumsum() - sizes)[piece]
