"""The usual way on the field suite: a model's encoder, fine-tuned under a layer of BIO tags.

Several values of a setting give a row for each combination, which is how they are tuned on dev.
"""

import argparse
import copy
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, product
from random import Random

import torch
from common import header, over_seeds, row, with_mean
from field_suite import DOMAINS, WHOLE_POOL, Domain, domain, size_name
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from episodes import Record, Sentence, Span, labelled_sentences
from episodes.scoring.spans import Scores
from episodes.text.schemes import spans_from_tags, tags_from_spans
from episodes.text.sentences import flattened
from episodes.text.windows import Cutting
from metal.config import WordsConfig
from metal.encoders.encoder import Encoder, has_bfloat16
from metal.encoders.passes import runs_of
from metal.inference.streaming import Part, found_in
from metal.runtime.batching import WORDS_PER_BATCH, by_words
from metal.runtime.devices import resolve_device

CUTTING, OUTPUT_RATE = Cutting("runs", 96, 8), 20
ENCODERS = {
    "en": WordsConfig(encoder="FacebookAI/roberta-base", layers=(12,)),
    "en-small": WordsConfig(encoder="sentence-transformers/all-MiniLM-L6-v2", layers=(6,)),
}


@dataclass(frozen=True)
class Settings:
    """Training takes so many steps or so many epochs, whichever is more."""

    rate: float
    steps: int
    epochs: int
    batch_words: int
    frozen: int
    """So many of the lowest layers stay as they are, and with any, the embeddings too."""


class PartlyFrozen(Encoder):
    """On a CPU, it puts each text through its frozen layers only once."""

    frozen = 0

    def freeze(self, layers: int) -> None:
        if layers != self.frozen:
            self._lower = Encoder(self.config.model_copy(update={"layers": (layers,)}), self.device)
            self._kept: dict[tuple[int, ...], Tensor] = {}
        self.frozen, model = layers, self._transformer
        for at, part in enumerate([model.embeddings, *model.encoder.layer]):
            part.requires_grad_(at > layers or not layers)

    def _piece_vectors(self, windows: list[list[int]]) -> Tensor:
        if not self.frozen or self.device.type != "cpu":
            return super()._piece_vectors(windows)
        if fresh := [one for one in windows if tuple(one) not in self._kept]:
            with torch.no_grad():
                parts = self._lower._piece_vectors(fresh).split(list(map(len, fresh)))
            self._kept.update(zip(map(tuple, fresh), parts, strict=True))
        states = torch.cat([self._kept[tuple(one)] for one in windows])[None]
        for layer in self._transformer.encoder.layer[self.frozen :]:
            states = layer(states, runs=runs_of(list(map(len, windows))))
        return states[0]


class FineTuned:
    def __init__(self, words: WordsConfig, device: torch.device) -> None:
        self.encoder = PartlyFrozen(words, device)
        self.pretrained, self.device = copy.deepcopy(self.encoder.module.state_dict()), device

    def f1(self, task: Domain, words: int, seed: int, settings: Settings) -> float:
        torch.manual_seed(seed)
        self.tags = ["O", *(f"{prefix}-{name}" for name in task.types for prefix in "BI")]
        self.output = nn.Linear(self.encoder.width, len(self.tags), device=self.device)
        self.encoder.module.load_state_dict(self.pretrained)
        self.train(task.support(words, seed), Random(seed), settings)
        scores = Scores()
        for record, found in found_in(task.held, CUTTING, self.predict, WORDS_PER_BATCH):
            scores.add([(record.spans or (), found)])
        return scores.f1

    def train(self, records: Sequence[Record], random: Random, settings: Settings) -> None:
        sentences, module = list(labelled_sentences(records, CUTTING)), self.encoder.module.train()
        size, rate = settings.batch_words, settings.rate
        steps = max(settings.steps, settings.epochs * sum(map(Sentence.length, sentences)) // size)
        orders = (random.sample(sentences, len(sentences)) for _ in count())
        batches = by_words(chain.from_iterable(orders), Sentence.length, size)
        self.encoder.freeze(settings.frozen)
        groups = [
            {"params": module.parameters(), "lr": rate},
            {"params": self.output.parameters(), "lr": OUTPUT_RATE * rate},
        ]
        optimiser = torch.optim.AdamW(groups, fused=True)
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
        for batch in islice(batches, steps):
            tags = (tags_from_spans(flattened(one.spans), one.length()) for one in batch)
            wanted = torch.tensor([self.tags.index(tag) for own in tags for tag in own])
            loss = nn.functional.cross_entropy(self.logits(batch), wanted.to(self.device))
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(module.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        module.eval()

    def logits(self, sentences: Sequence[Sentence]) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, has_bfloat16(self.device)):
            vectors = self.encoder.encode([s.words for s in sentences], [s.gaps for s in sentences])
        return self.output.forward(vectors)

    @torch.no_grad()
    def predict(self, parts: Sequence[Part]) -> list[tuple[Span, ...]]:
        sentences = [window.sentence for _, window in parts]
        best = self.logits(sentences).argmax(1).cpu().split([one.length() for one in sentences])
        return [spans_from_tags(self.tags[at] for at in own.tolist()) for own in best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=ENCODERS)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--domains", choices=DOMAINS, nargs="+", default=DOMAINS)
    parser.add_argument("--words", type=int, nargs="+", default=[250, 1000, 4000, WHOLE_POOL])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rate", type=float, nargs="+", default=[2e-4])
    parser.add_argument("--steps", type=int, nargs="+", default=[80])
    parser.add_argument("--epochs", type=int, nargs="+", default=[6])
    parser.add_argument("--batch-words", type=int, nargs="+", default=[120])
    parser.add_argument("--frozen", type=int, nargs="+", default=[6])
    given = parser.parse_args()
    baseline = FineTuned(ENCODERS[given.model], resolve_device("auto"))
    tasks = [domain(name, given.split) for name in given.domains]
    grid = product(given.rate, given.steps, given.epochs, given.batch_words, given.frozen)
    header("", "rate, steps, epochs, batch, frozen", *given.domains, "mean")
    for words, values in product(given.words, grid):
        runs = (
            with_mean(baseline.f1(task, words, seed, Settings(*values)) for task in tasks)
            for seed in range(1 if words == WHOLE_POOL else given.seeds)
        )
        row(size_name(words), ", ".join(map(str, values)), *over_seeds(runs))


if __name__ == "__main__":
    main()
