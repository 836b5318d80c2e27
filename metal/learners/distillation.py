"""A quick tagger, taught by a slower one's labels on a pool."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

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
from metal.encoders.batch import Layout
from metal.encoders.encoder import Encoder
from metal.encoders.pieces import Pieces
from metal.encoders.vectors import WordVectors, precision
from metal.inference.decoding import Decoding
from metal.inference.events import EventExtractor
from metal.inference.extractor import Extractor
from metal.inference.search import Position
from metal.learners.students import TINY, Lesson, StudentDesign
from metal.network.context import EncodedText
from metal.network.features import FeatureStore
from metal.network.predictor import LSTMPredictor, Predictor
from metal.runtime.progress import progress_bar

_FOR_ARGUMENTS = {"layers": 4, "focus_width": 32}
_TRUE_REPEATS, _HELD_BACK = 5, 10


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
    design: StudentDesign = TINY,
) -> Student:
    """`config` and `features` are the teacher's."""
    source, device, decoding = features.vectors.source, features.vectors.device, teacher.decoding
    if not isinstance(source, Encoder):
        raise InputError("this tagger needs no encoder as it is, so there is nothing to distil")
    lessons = _lessons(features, teacher, pool)
    held = [one.sentence for one in lessons[::_HELD_BACK]]
    del lessons[::_HELD_BACK]
    counts = count_types([*(one.sentence for one in lessons), *labelled])
    lessons += [Lesson.plain(one, len(decoding.types)) for one in labelled] * _TRUE_REPEATS
    examples = [one.sentence for one in lessons]
    if not examples:
        raise InputError("the pool is too small to learn from")

    words = design.words or WordsConfig(
        kind="distilled", encoder=config.words.encoder, revision=config.words.revision
    )
    types, network = decoding.types, _student_network(design, config.network, [decoding])
    settings = {"words": words, "network": network, "learner": LearnerConfig(name="supervised")}
    config = config.model_copy(update={**settings, "events": None})
    pieces = None if design.words else source.pieces()
    vectors = WordVectors(words, device, stored=pieces.tensors() if pieces else None)
    predictor = design.trained(config, vectors, lessons, types, seed).predictor()
    if pieces:
        vectors = WordVectors(words, device, stored=_folded(predictor, pieces).tensors())
    student = Extractor(predictor, _plain(decoding))
    if isinstance(teacher, EventExtractor):
        config, student = _with_arguments(design, config, vectors, student, teacher, examples, seed)
    vectors = vectors if pieces else WordVectors(words, device, precision())
    agreement, tagged = (
        Scores(),
        student.extract(FeatureStore(predictor.network, vectors, cache=False), held),
    )
    for one, spans in zip(held, tagged, strict=True):
        agreement.add([(one.spans, spans), *paired_arguments(one.spans, spans)])
    return Student(config, vectors, student, {name: counts[name] for name in types}, agreement)


def _lessons(features: FeatureStore, teacher: Extractor, pool: Sequence[Sentence]) -> list[Lesson]:
    found: dict[int, Lesson] = {}
    with progress_bar("Labelling the pool", len(pool)) as advance:
        for rows in features.by_length(pool, range(len(pool))):
            with features.holding(part := [pool[row] for row in rows]):
                words, layout = teacher.read(features, part)
                spans = teacher.spans(teacher.scores(words, layout), features, part)
            targets = _targets(teacher, words, layout).cpu().split(layout.lengths)
            for row, own, soft in zip(rows, spans, targets, strict=True):
                found[row] = Lesson(pool[row].with_spans(own), soft.numpy())
            advance(len(rows))
    return [found[row] for row in range(len(pool))]


def _targets(teacher: Extractor, words: EncodedText, layout: Layout) -> Tensor:
    """Return those of a `Lesson`. A word's type counts as far as the word is in a span."""
    predictor, decoding = teacher.predictor, teacher.decoding
    # Where something else overrules the network, its probabilities would contradict the labels.
    is_matched = isinstance(teacher, EventExtractor) and teacher.uses_matcher
    is_overruled = is_matched or decoding.weights or decoding.lexicon or decoding.thresholds
    if is_overruled or not isinstance(predictor, LSTMPredictor):
        return torch.zeros(len(words.states), len(Position) + len(decoding.types))
    scores = predictor.scores(words, layout)
    positions = scores.positions.softmax(1)
    inside = 1 - positions[:, Position.OUTSIDE, None]
    return torch.cat([positions, inside * scores.types.softmax(1)], 1)


def _student_network(
    design: StudentDesign, teacher: NetworkConfig, tasks: Iterable[Decoding]
) -> NetworkConfig:
    """The span scorer would halve its pace, so only a task with overlaps gets one."""
    span_width = design.network.span_width * any(one.overlaps for one in tasks)
    return design.network.model_copy(update={"span_width": span_width, "spacing": teacher.spacing})


def _plain(decoding: Decoding) -> Decoding:
    """The teacher's thresholds and weights are in its labels already."""
    return replace(decoding, weights=(), thresholds={})


def _with_arguments(
    design: StudentDesign,
    config: Config,
    vectors: WordVectors,
    triggers: Extractor,
    teacher: EventExtractor,
    examples: Sequence[Sentence],
    seed: int,
) -> tuple[Config, EventExtractor]:
    """One more network finds the arguments of all types, since many share their roles."""
    tasks = {name: _plain(one.decoding) for name, one in teacher.roles.items()}
    own = _student_network(design, config.network, tasks.values()).model_dump() | _FOR_ARGUMENTS
    events = EventsConfig(network=ArgumentNetworkConfig.model_validate(own), unshown_threshold=0)
    roles = {}
    if found := [one for name in tasks for one in arguments_of(examples, name)]:
        names, settings = all_roles(teacher.ontology), {"network": events.network}
        lessons = [Lesson.plain(one, len(names)) for one in found]
        network = design.trained(config.model_copy(update=settings), vectors, lessons, names, seed)
        roles = {k: Extractor(network.among(names, one.types), one) for k, one in tasks.items()}
    student = EventExtractor(
        triggers.predictor, triggers.decoding, events, teacher.ontology, roles, None
    )
    return config.model_copy(update={"events": events}), student


def all_roles(ontology: Ontology) -> list[str]:
    """Return the labels of a student's network of arguments."""
    return sorted(set().union(*ontology.roles.values()))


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
