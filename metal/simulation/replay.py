"""Select, label from the gold file, adapt and score, over strategies, tasks and seeds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from random import Random

import torch

from episodes.errors import InputError, listing
from episodes.matching import match_types
from episodes.ontology import Ontology, Types, entities_of
from episodes.reading import Texts, as_records
from episodes.sampling.sampler import distinct
from episodes.scoring.spans import Scores
from episodes.text.sentences import Sentence, count_types
from episodes.text.windows import labelled_sentences
from metal.config import Config
from metal.encoders.loading import pin_revision
from metal.encoders.vectors import WordVectors
from metal.learners import fresh_learner
from metal.learners.incremental import Incremental
from metal.model import Model
from metal.network.features import FeatureStore
from metal.runtime.devices import resolve_device
from metal.runtime.progress import progress_bar
from metal.runtime.randomness import initialising, seeded
from metal.selection.rounds import Round
from metal.selection.strategies import AnyStrategy, Strategy, as_strategy
from metal.simulation.curves import Curves, Point

WORDS_PER_ROUND = 100
_WORDS_KEPT = 150_000


@torch.no_grad()
def simulate(
    model: Model | Config,
    pool: Texts,
    test: Texts,
    strategies: Iterable[AnyStrategy] | Mapping[str, AnyStrategy] = ("random", "bald"),
    words: Iterable[int] = (250, 500, 1000),
    *,
    types: Types | None = None,
    ways: int | None = None,
    tasks: int = 1,
    seeds: int = 1,
    step: int | None = None,
    tuned: bool = True,
    device: str = "auto",
) -> Curves:
    """F1 on `test` at each budget of `words`. With `ways`, each task draws that many types.

    A supervised recipe in place of a model is trained from nothing, round by round.
    """
    named, budgets = _named(strategies), sorted(set(words))
    if not budgets or min(*budgets, tasks, seeds, step or 1) < 1:
        raise InputError("give word budgets, tasks, seeds and a step of 1 or more")
    config = model.config if isinstance(model, Model) else model
    held = _labelled(test, "test file", config, types)
    keys = {one.key for one in held}
    gold = [one for one in distinct(_labelled(pool, "pool", config, types)) if one.key not in keys]
    if not count_types(gold):
        raise InputError("the pool has no mention outside the sentences of the test file")
    described, both = match_types([*gold, *held], types or sorted(count_types(gold)))
    gold, held = both[: len(gold)], both[len(gold) :]
    drawn = _tasks(described, gold, held, ways, tasks)

    if isinstance(model, Model):
        vectors, step = model.vectors, step or WORDS_PER_ROUND
        features = model.features(_WORDS_KEPT, cache_top=True)
    elif model.learner.name != "supervised" or model.words.fine_tune:
        raise InputError("the long loop needs a recipe with learner.name=supervised, frozen words")
    else:
        vectors = WordVectors(pin_revision(model.words), resolve_device(device))

    def start(task: Ontology, seed: int) -> Round:
        if isinstance(model, Model):
            return Round(model.learner, features, task, (), (), seed, events=model.events)
        with initialising(seed):
            learner = fresh_learner(model, vectors, gold, len(task), Incremental)
        return Round(learner.eval(), FeatureStore(learner.network, vectors), task, (), (), seed)

    ceilings = sorted({*budgets, *(range(step, budgets[-1], step) if step else ())})
    runs, points = list(enumerate(product(drawn, range(seeds)))), []
    with vectors.holding(both), progress_bar("Simulating", len(runs) * len(named)) as advance:
        for (run, (task, _)), (name, strategy) in product(runs, named.items()):
            with seeded(run):
                answers = [one.keeping(task) for one in gold]
                for ceiling, state in _rounds(start(task, run), strategy, answers, ceilings):
                    if ceiling in budgets:
                        f1 = _f1(state, held, tuned)
                        points.append(Point(name, run, ceiling, state.support.size, f1))
            advance(1)
    used = {name for task in drawn for name in task}
    overlap = model.history.overlap(used, held) if isinstance(model, Model) else []
    return Curves(points, [list(task) for _, (task, _) in runs], overlap)


def _rounds(
    state: Round, strategy: Strategy, answers: Sequence[Sentence], ceilings: Sequence[int]
) -> Iterator[tuple[int, Round]]:
    """The labels of `answers` reach a round only once it has asked for them."""
    left, seed = list(answers), state.seed
    state = replace(state, pool=[one.with_spans() for one in left])
    for ceiling in ceilings:
        room = ceiling - sum(map(Sentence.length, state.labelled))
        if left and room >= min(map(Sentence.length, left)):
            # A network that starts from nothing has no opinion yet.
            blind = isinstance(state.learner, Incremental) and not state.labelled
            rows = (Strategy(None) if blind else strategy).choose(state, None, room)
            labelled, taken = [*state.labelled, *(left[row] for row in rows)], set(rows)
            left = [one for row, one in enumerate(left) if row not in taken]
            pool = [one for row, one in enumerate(state.pool) if row not in taken]
            state = replace(state, labelled=labelled, pool=pool, seed=hash((seed, ceiling)))
        yield ceiling, state


def _f1(state: Round, test: Sequence[Sentence], tuned: bool) -> float:
    predictor = state.learner.learn(state.support) if tuned else state.leader
    scores, found = (
        Scores(),
        replace(state.extractor, predictor=predictor).extract(state.features, test),
    )
    scores.add_sentences((one.keeping(state.types) for one in test), found)
    return scores.f1


def _named(strategies: Iterable[AnyStrategy] | Mapping[str, AnyStrategy]) -> dict[str, Strategy]:
    if isinstance(strategies, str):
        strategies = [name.strip() for name in strategies.split(",") if name.strip()]
    if not isinstance(strategies, Mapping):
        strategies = {getattr(one, "__name__", str(one)): one for one in strategies}
    if not strategies:
        raise InputError("name at least one strategy")
    return {name: as_strategy(one) for name, one in strategies.items()}


def _labelled(texts: Texts, role: str, config: Config, types: Types | None) -> list[Sentence]:
    records = as_records(texts, events=bool(config.events), entities=entities_of(types))
    sentences = list(labelled_sentences(records, config.text.cutting.by_sentence))
    if not count_types(sentences):
        raise InputError(f"a simulation needs gold labels, and the {role} has none")
    return sentences


def _tasks(
    types: Ontology,
    pool: Sequence[Sentence],
    test: Sequence[Sentence],
    ways: int | None,
    count: int,
) -> list[Ontology]:
    usable = sorted(count_types(pool).keys() & count_types(test).keys())
    if ways is None:
        if count > 1:
            raise InputError("tasks differ by the types that they draw, so give ways as well")
        if not usable:
            raise InputError(f"the pool and the test file share none of: {listing(types)}")
        return [types]
    if not 0 < ways <= len(usable):
        raise InputError(f"cannot draw {ways} of the {len(usable)} types that pool and test share")
    drawn = (Random(task).sample(usable, ways) for task in range(count))
    chosen = ({name: types[name] for name in names} for names in drawn)
    return [Ontology(one, types.roles, lexicon=types.lexicon) for one in chosen]
