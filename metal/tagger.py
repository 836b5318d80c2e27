"""A model adapted to one task."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from episodes.errors import InputError, check_choice
from episodes.files import StrPath
from episodes.reading import Texts
from episodes.support import as_task, read_support
from episodes.text.records import Record, Records
from episodes.text.sentences import Sentence
from metal import bundled
from metal.base_tagger import BaseTagger
from metal.encoders.loading import pin_revision
from metal.encoders.vectors import WordVectors, precision
from metal.learners.base import Fixed
from metal.learners.distillation import distil
from metal.learners.students import TINY, StudentDesign
from metal.network.features import FeatureStore
from metal.runtime.devices import resolve_device
from metal.selection.candidates import candidates
from metal.selection.pools import Pool
from metal.selection.selector import Selector
from metal.storage import extractors, folders, weights
from metal.storage.cards import tagger_card
from metal.storage.history import History
from metal.storage.local_paths import shareable_config, shareable_history

log = logging.getLogger(__name__)

_TRAINING_WORDS, _PRUNING_WORDS = 400_000, 16_000
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True, eq=False, repr=False)
class Tagger(BaseTagger[WordVectors]):
    features: FeatureStore | None = None
    """What it shares with other taggers on its network, if they read the same text."""

    def select(self, pool: Texts, *, count: int | None = None, words: int | None = None) -> Records:
        """The sentences that it is least sure of, by MNLP."""
        learner = Fixed(self.config, self.extractor.predictor)
        selector = Selector(self.config, learner, self.vectors, pool, self.types, (), 0)
        return selector.select("mnlp", count, words)

    def distill(
        self, pool: Texts, labelled: Texts = (), *, size: str = "tiny", seed: int = 0
    ) -> Tagger:
        """A far quicker tagger, which learns from this one's labels on `pool`.

        A "tiny" one has no encoder, and a "small" one has a small transformer.
        `labelled` are true labels, such as those that this one came from. The pool's play no part.
        """
        check_choice("size", size, ("tiny", "small"))
        known = read_support(labelled, self.extractor.finds_events, self._ontology)
        _, true = as_task(known, self._ontology, self.config.text.cutting)
        sentences = self._sample(pool, known, _TRAINING_WORDS, seed)
        features = FeatureStore(self.extractor.predictor.network, self.vectors)
        design = self._small_student(sentences) if size == "small" else TINY
        student = distil(self.config, features, self.extractor, sentences, true, seed, design)
        if not any(student.mentions.values()):
            raise InputError("the tagger finds nothing in the pool, so there is nothing to learn")
        history = replace(self.history, agreement=student.agreement.pooled.to_json())
        return Tagger(student.config, history, student.vectors, student.extractor, student.mentions)

    def save(self, path: StrPath) -> None:
        tensors = {
            **extractors.tensors(self.extractor),
            **folders.prefixed("words.", self.vectors.tensors()),
            **weights.tensors_of(self.history),
        }
        weights.save(
            weights.Stored("tagger", self.config, self._facts(), tensors), self._card(), path
        )

    def pack(self, path: StrPath, pool: Texts | None = None) -> None:
        """Write a folder that tags with neither torch nor a download. It must be on the CPU.

        With a `pool` of text like that which it will tag, the encoder is pruned, and so quicker.
        """
        from metal.storage import packing

        if self.vectors.device.type != "cpu":
            raise InputError('a tagger is packed on the CPU; load it with device="cpu"')
        packing.check_packable(self.config, self.extractor)
        sample = [] if pool is None else self._sample(pool, (), _PRUNING_WORDS, 0)
        if pool is not None and (words := sum(map(Sentence.length, sample))) < _PRUNING_WORDS // 2:
            raise InputError(
                f"pruning needs a pool of {_PRUNING_WORDS // 2:,} words or more, and this has "
                f"{words:,}; give more text, or pack without a pool"
            )
        with folders.replacing(path, folders.PACKED) as folder:
            files, facts, tensors = packing.parts(self.extractor, self.vectors, sample)
            files[folders.WEIGHTS] = weights.serialise(tensors | weights.tensors_of(self.history))
            for name, content in files.items():
                (folder / name).write_bytes(content)
            facts["files"] = {name: folders.checksum(folder / name) for name in files}
            facts["config"] = shareable_config(self.config).model_dump(
                mode="json", exclude={"data"}
            )
            folders.describe(folder, folders.PACKED, self._facts() | facts, self._card(True))

    @classmethod
    def load(cls, path: StrPath, device: str = "auto", *, exact: bool = False) -> Self:
        """If `exact`, the encoder reads the text to tag in float32, which is slower."""
        where = resolve_device(device)
        with weights.opening(path, "tagger") as stored:
            config, history = stored.config, History.restore(stored.facts, stored.tensors)
            vectors = WordVectors(config.words, where, precision(exact), stored.part("words."))
            extractor = extractors.restore(stored, vectors)
        return cls(config, history, vectors, extractor, stored.facts["types"])

    def _sample(
        self, pool: Texts, known: Sequence[Record], words: int, seed: int
    ) -> list[Sentence]:
        own = Pool(candidates(pool, known, self.config.text.cutting))
        sample = [one.sentence for one in own.sample_of_words(words, seed)]
        if len(sample) < own.size:
            log.info("Learning from %s of the %s sentences", f"{len(sample):,}", f"{own.size:,}")
        return sample

    def _small_student(self, pool: Sequence[Sentence]) -> StudentDesign:
        """For English it starts as `en-small`, and otherwise as a multilingual MiniLM."""
        with weights.opening(bundled.FOLDER / "en-small", "model") as start:
            words, network = start.config.words, start.config.network
        if bundled.suits_english(word for one in pool for word in one.words):
            return StudentDesign.small(words, network, start.part("learner.network."))
        other = {"encoder": _MULTILINGUAL, "revision": None, "case": "kept"}
        return StudentDesign.small(pin_revision(words.model_copy(update=other)), network, {})

    def _features(self) -> FeatureStore:
        network = self.extractor.predictor.network
        return self.features or FeatureStore(network, self.vectors, cache=False)

    def _facts(self) -> dict[str, Any]:
        history = shareable_history(self.history)
        return {"types": dict(self.support), **extractors.facts(self.extractor), **history.facts()}

    def _card(self, is_packed: bool = False) -> str:
        return tagger_card(self.config, shareable_history(self.history), self.support, is_packed)
