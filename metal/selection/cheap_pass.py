"""A shortlist from a pool too large to encode: a quick student of the model reads all of it."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import count

from metal.config import Config
from metal.learners.distillation import can_teach, distil
from metal.learners.students import StudentDesign
from metal.runtime.batching import by_words
from metal.runtime.progress import progress_bar
from metal.selection.measures import entropy_for_effort
from metal.selection.pools import Pool
from metal.selection.rounds import Round

_STUDENT = StudentDesign(epochs=6)


def least_sure(config: Config, task: Round, pool: Pool, size: int, fixed_cost: int) -> set[int]:
    """Places in `pool`. The student learns from `task.pool`, which is a sample of it."""
    predictor, vectors = task.leader, task.features.vectors
    if can_teach(vectors):
        examples = (task.pool, task.labelled, task.seed, _STUDENT)
        student = distil(config, task.features, task.extractor, *examples)
        predictor, vectors = student.extractor.predictor, student.vectors

    def uncertainties() -> Iterator[float]:
        sentences = (one.sentence for one in pool.entries())
        with progress_bar("Drawing a shortlist", pool.size) as advance:
            for part in by_words(sentences, lambda one: one.length(), vectors.batch_words):
                batch = vectors.batch(part)
                chain = predictor.chain(predictor.network.read(batch), batch.layout)
                yield from entropy_for_effort(chain, fixed_cost).tolist()
                advance(len(part))

    return {row for _, row in nlargest(size, zip(uncertainties(), count()))}
