"""A small tagger that needs no encoder, taught by one that does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

import torch
from torch import nn

from episodes.errors import InputError
from episodes.ontology import Ontology
from episodes.scoring.errors import paired_arguments
from episodes.scoring.spans import Scores
from episodes.text.events import arguments_of
from episodes.text.sentences import Sentence, count_types
from metal.config import (
    ArgumentNetworkConfig,
    Config,
    EventsConfig,
    LearnerConfig,
    NetworkConfig,
    WordsConfig,
)
from metal.encoders.encoder import Encoder
from metal.encoders.pieces import Pieces
from metal.encoders.vectors import WordVectors
from metal.inference.decoding import Decoding
from metal.learners import fresh_learner
from metal.learners.descent import descend
from metal.network.events import EventExtractor
from metal.network.extractor import Extractor
from metal.network.features import FeatureStore
from metal.network.labels import Labels
from metal.network.predictor import Predictor
from metal.network.supervised import SupervisedNetwork
from metal.runtime.batching import training_batches
from metal.runtime.progress import progress_bar
from metal.runtime.randomness import initialising

_NETWORK = NetworkConfig(
    character_width=32,
    width=96,
    layers=2,
    decoder_width=16,
    dropout=0.15,
    word_dropout=0.1,
    threshold=0.4,
)
_FOR_ARGUMENTS = {"layers": 4, "focus_width": 32}
_EPOCHS, _FEWEST_STEPS, _WORDS_PER_STEP, _RATE = 8, 200, 800, 0.004
_TRUE_REPEATS, _SWAPPED_SHARE = 5, 0.3
_HELD_BACK = 10


@dataclass(frozen=True)
class Student:
    config: Config
    vectors: WordVectors
    extractor: Extractor
    mentions: Mapping[str, int]
    agreement: Scores
    """Against the teacher's labels on a tenth of the pool, which it did not learn from."""


def can_teach(vectors: WordVectors) -> bool:
    return isinstance(vectors.source, Encoder)


@torch.no_grad()
def distil(
    config: Config,
    features: FeatureStore,
    teacher: Extractor,
    pool: Sequence[Sentence],
    labelled: Sequence[Sentence],
    seed: int = 0,
    epochs: int = _EPOCHS,
) -> Student:
    """`config` and `features` are the teacher's."""
    source, device, decoding = features.vectors.source, features.vectors.device, teacher.decoding
    if not isinstance(source, Encoder):
        raise InputError("this tagger needs no encoder as it is, so there is nothing to distil")
    with progress_bar("Labelling the pool", len(pool)) as advance:
        found = zip(pool, teacher.extract(features, pool, advance), strict=True)
    guessed = [one.with_spans(spans) for one, spans in found]
    held = guessed[::_HELD_BACK]
    del guessed[::_HELD_BACK]
    examples = [*guessed, *list(labelled) * _TRUE_REPEATS]
    if not examples:
        raise InputError("the pool is too small to learn from")

    words = WordsConfig(
        kind="distilled", encoder=config.words.encoder, revision=config.words.revision
    )
    types, network = decoding.types, _student_network(config.network, [decoding])
    settings = {"words": words, "network": network, "learner": LearnerConfig(name="supervised")}
    config, pieces = config.model_copy(update={**settings, "events": None}), source.pieces()
    vectors = WordVectors(words, device, stored=pieces.tensors())
    predictor = _trained(config, vectors, examples, types, epochs, seed).predictor()
    vectors = WordVectors(words, device, stored=_folded(predictor, pieces).tensors())
    student = Extractor(predictor, _plain(decoding))
    if isinstance(teacher, EventExtractor):
        config, student = _with_arguments(config, vectors, student, teacher, examples, seed)
    agreement, tagged = Scores(), student.extract(FeatureStore(predictor.network, vectors), held)
    for one, spans in zip(held, tagged, strict=True):
        agreement.add([(one.spans, spans), *paired_arguments(one.spans, spans)])
    counts = count_types([*guessed, *labelled])
    return Student(config, vectors, student, {name: counts[name] for name in types}, agreement)


def _student_network(teacher: NetworkConfig, tasks: Iterable[Decoding]) -> NetworkConfig:
    """The span scorer would halve its pace, so only a task with overlaps gets one."""
    span_width = _NETWORK.span_width * any(one.overlaps for one in tasks)
    return _NETWORK.model_copy(update={"span_width": span_width, "spacing": teacher.spacing})


def _plain(decoding: Decoding) -> Decoding:
    """The teacher's thresholds and weights are in its labels already."""
    return replace(decoding, weights=(), thresholds={})


def _with_arguments(
    config: Config,
    vectors: WordVectors,
    triggers: Extractor,
    teacher: EventExtractor,
    examples: Sequence[Sentence],
    seed: int,
) -> tuple[Config, EventExtractor]:
    """One more network finds the arguments of all types, since many share their roles."""
    tasks = {name: _plain(one.decoding) for name, one in teacher.roles.items()}
    own = _student_network(config.network, tasks.values()).model_dump() | _FOR_ARGUMENTS
    events = EventsConfig(network=ArgumentNetworkConfig.model_validate(own), unshown_threshold=0)
    roles = {}
    if found := [one for name in tasks for one in arguments_of(examples, name)]:
        names, settings = all_roles(teacher.ontology), {"network": events.network}
        network = _trained(config.model_copy(update=settings), vectors, found, names, _EPOCHS, seed)
        roles = {k: Extractor(network.among(names, one.types), one) for k, one in tasks.items()}
    student = EventExtractor(
        triggers.predictor, triggers.decoding, events, teacher.ontology, roles, None
    )
    return config.model_copy(update={"events": events}), student


def all_roles(ontology: Ontology) -> list[str]:
    """Return the labels of a student's network of arguments."""
    return sorted(set().union(*ontology.roles.values()))


def _trained(
    config: Config,
    vectors: WordVectors,
    examples: Sequence[Sentence],
    types: Sequence[str],
    epochs: int,
    seed: int,
) -> SupervisedNetwork:
    with initialising(seed):
        network = fresh_learner(config, vectors, examples, len(types)).network
    assert isinstance(network, SupervisedNetwork)
    predictor, batches = network.predictor(), _batches(examples, Random(seed))

    def loss() -> torch.Tensor:
        batch = vectors.batch(part := next(batches))
        labels = Labels.of([one.spans for one in part], types, batch.layout)
        weights = torch.ones(len(batch.gaps), device=vectors.device)
        return predictor.loss(network.read(batch), labels, batch.layout, weights)

    steps = max(epochs * sum(map(Sentence.length, examples)) // _WORDS_PER_STEP, _FEWEST_STEPS)
    descend(network, [{"params": network.parameters(), "lr": _RATE}], loss, steps)
    return network


def _batches(sentences: Sequence[Sentence], random: Random) -> Iterator[list[Sentence]]:
    """Some mentions change places with others of their type, so that contexts get learned."""
    mentions = defaultdict(list)
    for sentence in sentences:
        for span in sentence.spans:
            mentions[span.label].append(sentence.part(span.start, span.end))

    def varied(sentence: Sentence) -> Sentence:
        has_focus = sentence.focus[1] > 0  # which a swap would move
        for span in reversed(sentence.spans) if sentence.is_flat and not has_focus else ():
            if random.random() < _SWAPPED_SHARE:
                sentence = sentence.spliced(span, random.choice(mentions[span.label]))
        return sentence

    while True:
        shuffled = random.sample(sentences, len(sentences))
        yield from training_batches(map(varied, shuffled), _WORDS_PER_STEP, random)


def _folded(predictor: Predictor, pieces: Pieces) -> Pieces:
    """The first layer is linear, so it can be applied to the table once and for all."""
    network, width = predictor.network, predictor.network.config.width
    table = pieces.module.weight.to(network.mean.device)
    narrow = network.from_vectors((table - network.mean) / network.deviation)
    network.mean, network.deviation = narrow.new_zeros(width), narrow.new_ones(width)
    network.from_vectors = nn.utils.skip_init(nn.Linear, width, width, device=narrow.device)
    nn.init.eye_(network.from_vectors.weight)
    nn.init.zeros_(network.from_vectors.bias)
    return pieces.with_vectors(narrow)
