"""Word vectors from a Hugging Face encoder: the mean over each word's pieces."""

import copy
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from episodes.errors import InputError
from metal.config import WordsConfig
from metal.encoders import passes
from metal.encoders.integers import has_integers, to_integers
from metal.encoders.layers import BERT_FAMILY, Layer, PretrainedLayers, linear_shapes
from metal.encoders.loading import load, local_folder
from metal.encoders.pieces import Pieces
from metal.encoders.pruning import FeedForward, prune
from metal.inference.word_pieces import PieceWindows

_WINDOW = 256
_COMMON_PIECES = 31_000  # a vocabulary is in order of frequency
_SHORTEST_PART = 4
_PIECES_PER_BATCH = {"cpu": 1024}
_PIECES_ON_A_GPU = 32_768
# Shows which dimensions run large. Changing it changes the features.
SAMPLE = (
    "In May 2019, Dr. O'Neill of the Lyon-based firm Aventis (AVE) said: \"We can't give 20 mg!\"",
    "the river floods each spring and farmers move their cattle north to higher ground",
    "Does p53 regulate apoptosis in T cells? See https://example.org/a_b; it costs $4.50 #science",
    "昨天,李明在北京的一家公司签了合同。 Der Zug nach München fährt um acht ab.",
)
# Neither loading a model nor calling a fast tokenizer is safe in two threads at once.
_ONE_THREAD = threading.Lock()


class Encoder:
    """Loads on first use, so that work on cached features never pays for it."""

    def __init__(
        self, config: WordsConfig, device: torch.device, precision: str = "float32"
    ) -> None:
        """A "quick" `precision` is float16 on a GPU, and for a BERT on a CPU, 8-bit integers."""
        self.config, self.device, self._is_quick = config, device, precision == "quick"
        self.dtype = torch.float16 if self._is_quick and device.type == "cuda" else torch.float32
        if precision == "bfloat16" and has_bfloat16(device):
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
    def tokenizer(self) -> Any:
        """As the `tokenizers` library has it."""
        return self._tokenizer.backend_tokenizer

    @property
    def window(self) -> int:
        """The most pieces that it reads at once."""
        return int(min(_WINDOW, self._tokenizer.model_max_length))

    @property
    def module(self) -> nn.Module:
        """The weights that fine-tuning changes."""
        module: nn.Module = self._table if self.config.kind == "static" else self._transformer
        return module

    def encode(self, sentences: Sequence[Sequence[str]], gaps: Sequence[bytes] = ()) -> Tensor:
        """[words of all sentences, width] A word with no pieces gets zeros.

        A long sentence is read in overlapping windows, and every reading of a piece counts.
        """
        with _ONE_THREAD:
            cut, width = PieceWindows.of(self.tokenizer, self.window, sentences, gaps), self.width
        totals = torch.zeros(len(cut.words), width, device=self.device)
        counts = torch.zeros(len(cut.words), 1, device=self.device)
        size = _PIECES_PER_BATCH.get(self.device.type, _PIECES_ON_A_GPU)
        for windows, *pairs in cut.batches(size):
            piece, word = (torch.from_numpy(at).to(self.device) for at in pairs)
            totals.index_add_(0, word, self._piece_vectors(windows)[piece].float())
            counts.index_add_(0, word, counts.new_ones(len(word), 1))
        return totals.div_(counts.clamp_(min=1))

    def pieces(self) -> Pieces:
        """Its input embeddings, to use without it."""
        tokenizer = copy.deepcopy(self.tokenizer)
        if hasattr(tokenizer.pre_tokenizer, "add_prefix_space"):
            tokenizer.pre_tokenizer.add_prefix_space = True  # or a word is cut as a suffix is
        return Pieces(tokenizer.to_str(), self._table.weight.detach())

    def feed_forwards(self) -> list[FeedForward]:
        if self._transformer.config.model_type not in BERT_FAMILY:
            raise InputError(f"only a BERT or RoBERTa can be pruned, not {self.config.encoder}")
        return _feed_forwards(self._transformer)

    def for_export(self, moments: Sequence[Tensor] = ()) -> Any:
        """Return a copy of the transformer that reads padded windows. A BERT's is of 8 bits.

        With the `moments` of its `feed_forwards`, it is pruned.
        """
        with _ONE_THREAD:
            model: Any = copy.deepcopy(self._transformer)
            if model.config._attn_implementation == passes.UNPADDED:
                prune(_feed_forwards(model), moments)
                self._to_integers(model)
                model.set_attn_implementation("sdpa")
        return model

    def compound_cut(self, word: str) -> int:
        """Return where a rare word parts into two common ones, or else 0."""
        cuts = range(len(word) - _SHORTEST_PART, _SHORTEST_PART - 1, -1)
        fitting = (at for at in cuts if all(map(self._is_common, (word[:at], word[at:]))))
        return 0 if self._is_common(word) else next(fitting, 0)

    def _is_common(self, word: str) -> bool:
        with _ONE_THREAD:
            pieces = self._tokenizer.encode(f" {word}", add_special_tokens=False)
        return len(pieces) == 1 and pieces[0] < _COMMON_PIECES

    def top_layers(self) -> PretrainedLayers:
        with _ONE_THREAD:
            return self._top_layers

    @cached_property
    @torch.inference_mode(False)
    @torch.no_grad()
    def _top_layers(self) -> PretrainedLayers:
        first, settings = self.config.layers[-1], self._settings(self.config.top_layers)
        inner = linear_shapes(settings.hidden_size)[-1][0]
        if settings.model_type not in BERT_FAMILY or settings.intermediate_size != inner:
            raise InputError(f"words.top_layers needs a BERT or RoBERTa, not {self.config.encoder}")
        model = self._model(config=settings, dtype=torch.float32).eval()
        sample = self._tokenizer([" ".join(SAMPLE)], truncation=True, return_tensors="pt")
        states = model(sample["input_ids"], output_hidden_states=True).hidden_states[first:-1]
        states = torch.cat(states).to(self.device, self.dtype)
        layers = [Layer(one).to(self.device, self.dtype) for one in model.encoder.layer[first:]]
        return PretrainedLayers(layers, states[:, [0, -1]], states[0, 1:-1])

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

        local_folder(self.config)
        tokenizer = load(AutoTokenizer, self.config, "tokenizer.json", "vocab.txt")
        if not getattr(tokenizer, "is_fast", False):
            raise self._refusal("its tokenizer does not say where its pieces lie in the text")
        return tokenizer

    @cached_property
    def _table(self) -> nn.Embedding:
        table: nn.Embedding = self._model().get_input_embeddings()
        return table.to(self.device)

    def _settings(self, top_layers: int = 0) -> Any:
        from transformers import AutoConfig

        settings = load(AutoConfig, self.config, "config.json")
        if getattr(settings, "is_encoder_decoder", False):
            raise self._refusal("it is a sequence-to-sequence model")
        if hasattr(settings, "attention_window") or not hasattr(settings, "num_hidden_layers"):
            raise self._refusal("its layers are not a plain stack over the pieces of a text")
        if (last := max(self.config.layers) + top_layers) > settings.num_hidden_layers:
            raise InputError(
                f"words.{'top_' * bool(top_layers)}layers asks for layer {last}, "
                f"but {self.config.encoder} has {settings.num_hidden_layers}"
            )
        settings.num_hidden_layers = max(last, 1)  # later ones would be wasted
        return settings

    @cached_property
    def _transformer(self) -> Any:
        from transformers import AttentionInterface

        settings = self._settings()
        is_unpadded = settings.model_type in BERT_FAMILY and self.device.type == "cpu"
        options = {"attn_implementation": passes.UNPADDED} if is_unpadded else {}
        AttentionInterface.register(passes.UNPADDED, passes.attend_within_windows)
        model = self._model(config=settings, dtype=self.dtype, **options).eval()
        if not is_unpadded:
            self._try(model)
        if is_unpadded and self._is_quick and has_integers(self.device):
            self._to_integers(model)
        return model.to(self.device)

    def _to_integers(self, model: Any) -> None:
        sample = self._tokenizer(list(SAMPLE), truncation=True)["input_ids"]
        to_integers(model.encoder, lambda: passes.unpadded_pass(model, sample, [0]))

    @torch.no_grad()
    def _try(self, model: Any) -> None:
        """Refuse a model that does not give a vector for each piece at each layer."""
        sample = self._tokenizer([SAMPLE[1]], truncation=True)["input_ids"]
        try:
            vectors = passes.padded_pass(model, sample, self.config.layers, 0)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self._refusal(f"it fails on plain text ({error!s:.100})") from error
        if vectors.shape[1] != model.config.hidden_size * len(self.config.layers):
            raise self._refusal("its layers differ in width")

    def _model(self, **options: Any) -> Any:
        from transformers import AutoModel

        return load(AutoModel, self.config, "model.safetensors", "pytorch_model.bin", **options)

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"{self.config.encoder} cannot serve as the encoder, since {cause}; "
            "choose one like BERT, RoBERTa or MPNet"
        )


def _feed_forwards(model: Any) -> list[FeedForward]:
    return [(one.intermediate.dense, one.output.dense) for one in model.encoder.layer]


def has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
