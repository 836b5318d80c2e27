"""What MetaL is timed against: a BERT-base token classifier and a plain ProtoBERT."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import sdpa_kernel
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer
from transformers.utils import logging

from episodes import Episode, Sentence
from metal.encoders.passes import ATTENTION
from metal.inference.sessions import session
from metal.runtime.threads import free_cores, in_threads

BERT, BATCH = "google-bert/bert-base-uncased", 32
logging.set_verbosity_error()
logging.disable_progress_bar()


def _batches(tokenizer: Any, lines: Sequence[str], size: int, tensors: str) -> Iterator[Any]:
    """Yield padded batches, in order of length."""
    windows = sorted(tokenizer(list(lines), truncation=True)["input_ids"], key=len)
    for at in range(0, len(windows), size):
        yield tokenizer.pad({"input_ids": windows[at : at + size]}, return_tensors=tensors)


class Classifier:
    """Its weights for tags are untrained, which makes no difference to its time.

    On a GPU it runs in float16.
    """

    def __init__(self, device: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(BERT)
        options: Any = {
            "num_labels": 9,
            "dtype": torch.float32 if device == "cpu" else torch.float16,
        }
        self.model = AutoModelForTokenClassification.from_pretrained(BERT, **options).to(device)

    @torch.inference_mode()
    def tag(self, lines: Sequence[str], batch: int = BATCH) -> list[list[int]]:
        tags = []
        for inputs in _batches(self.tokenizer, lines, batch, "pt"):
            with sdpa_kernel(ATTENTION):
                tags += self.model(**inputs.to(self.model.device)).logits.argmax(2).tolist()
        return tags


class IntegerClassifier:
    """The same as people deploy it: on ONNX Runtime, with that library's dynamic int8."""

    def __init__(self, path: Path) -> None:
        own = Classifier("cpu")
        if not path.exists():
            from onnxruntime.quantization import quantize_dynamic

            sample = dict(own.tokenizer(["a b c", "d", "e"], padding=True, return_tensors="pt"))
            shapes = {name: dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC) for name in sample}
            program: Any = torch.onnx.export(
                own.model, (), kwargs=sample, dynamic_shapes=shapes, opset_version=23, verbose=False
            )
            graph = program.model_proto
            del graph.graph.value_info[:]  # the quantiser transposes weights, and then checks these
            quantize_dynamic(graph, path, ["MatMul", "Gather"], reduce_range=True)
        self.tokenizer, self.sessions = own.tokenizer, (session(path, free_cores()), session(path))

    def tag(self, lines: Sequence[str], batch: int, apart: bool = False) -> list[list[int]]:
        """With `apart`, each core takes whole batches, as in MetaL. By default they share one."""

        def tags(inputs: Any) -> Any:
            arrays = {**inputs, "token_type_ids": 0 * inputs["input_ids"]}
            return self.sessions[apart].run(None, arrays)[0].argmax(2).tolist()

        batches = _batches(self.tokenizer, lines, batch, "np")
        return [one for part in (in_threads if apart else map)(tags, batches) for one in part]


class ProtoBERT:
    """Each word takes the class of the nearest mean of support words (Ding et al. 2021)."""

    def __init__(self, device: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(BERT)
        self.model: Any = AutoModel.from_pretrained(BERT).to(device)
        self.optimiser = torch.optim.AdamW(self.model.parameters(), 1e-5, fused=True)

    @torch.inference_mode()
    def score(self, episode: Episode) -> list[int]:
        self.model.eval()
        return self._logits(episode).argmax(1).tolist()

    def train(self, episode: Episode) -> float:
        self.model.train()
        loss = functional.cross_entropy(
            self._logits(episode), self._classes(episode, episode.query)
        )
        torch.autograd.backward(loss)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss.item()

    def _logits(self, episode: Episode) -> Tensor:
        members = functional.one_hot(self._classes(episode, episode.support)).T.float()
        prototypes = functional.normalize(members, 1) @ self._words(episode.support)
        return -torch.cdist(self._words(episode.query), prototypes).square()

    def _words(self, sentences: Sequence[Sentence]) -> Tensor:
        """The vector of each word's first piece."""
        words = [list(one.words) for one in sentences]
        inputs = self.tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        rows: list[int] = []
        columns: list[int] = []
        for row, own in enumerate(words):
            firsts = {word: at for at, word in reversed(list(enumerate(inputs.word_ids(row))))}
            rows += [row] * len(own)
            columns += (firsts.get(word, 0) for word in range(len(own)))
        states: Tensor = self.model(**inputs.to(self.model.device)).last_hidden_state
        return states[rows, columns]

    def _classes(self, episode: Episode, sentences: Sequence[Sentence]) -> Tensor:
        classes = []
        for sentence in sentences:
            own = [0] * sentence.length()
            for span in sentence.spans:
                own[span.start : span.end] = [1 + episode.types.index(span.label)] * (
                    span.end - span.start
                )
            classes += own
        return torch.tensor(classes, device=self.model.device)
