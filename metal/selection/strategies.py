"""The strategies by name, and the pool that they choose from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from episodes.errors import InputError, check_choice
from episodes.records import Record, Records
from episodes.segmentation import passages
from episodes.sentences import Sentence, text_key
from metal.selection.choice import Basket, check_budget, take_covering, take_in_order, take_top
from metal.selection.committee import Round, survey


def random(task: Round, pool: Sequence[Sentence], basket: Basket) -> None:
    take_in_order(Random(task.seed).sample(range(len(pool)), len(pool)), basket)


def top_bald(task: Round, pool: Sequence[Sentence], basket: Basket) -> None:
    """The sentences of highest mean BALD."""
    take_top(survey(task, pool).mean_bald, basket)


def bald_coverage(task: Round, pool: Sequence[Sentence], basket: Basket) -> None:
    """Sentences whose words are like many of the pool's words of highest BALD."""
    found = survey(task, pool)
    rows, holder = found.sentence.unique(return_inverse=True)
    word_likeness = found.points @ found.points.T
    likeness = word_likeness.new_zeros(len(rows), len(holder)).scatter_reduce_(
        0, holder[:, None].expand_as(word_likeness), word_likeness, "amax"
    )
    take_covering(likeness, rows.tolist(), found.bald, found.covered, basket)
    take_top(found.mean_bald, basket)


STRATEGIES: dict[str, Callable[[Round, Sequence[Sentence], Basket], None]] = {
    "bald": bald_coverage,
    "top-bald": top_bald,
    "random": random,
}


def select(
    task: Round,
    pool: Iterable[Record],
    known: Iterable[Record],
    strategy: str,
    *,
    count: int | None,
    words: int | None,
) -> Records:
    check_choice("strategy", strategy, STRATEGIES)
    check_budget(count, words)
    taken = {key for record in known for key in _keys(record)}
    candidates = list(_candidates(pool, taken))
    if not candidates:
        raise InputError("the pool has no sentence left to label")
    sentences = [candidate.sentence for candidate in candidates]
    basket = Basket([len(sentence.words) for sentence in sentences], count, words)
    STRATEGIES[strategy](task, sentences, basket)
    return Records(candidates[row].to_record() for row in basket.chosen)


@dataclass(frozen=True, slots=True)
class _Candidate:
    sentence: Sentence
    record: Record
    number: int
    start: int
    end: int

    def to_record(self) -> Record:
        """Of the pool's other fields, only those that say where it is: the rest may hold labels."""
        record = self.record
        place = {name: record.fields[name] for name in ("id", "file") if name in record.fields}
        whole = (
            record.extents is not None
            and not (record.text[: self.start] + record.text[self.end :]).strip()
        )
        if whole:
            return Record(
                record.text, None, record.extents, {**place, "record": self.number, "offset": 0}
            )
        fields = {**place, "record": self.number, "offset": self.start}
        return Record(record.text[self.start : self.end], fields=fields)


def _keys(record: Record) -> Iterator[str]:
    """Labels can change how a text is cut into sentences, so it is known by every cut."""
    yield text_key(record.text)
    for labels in (False, True):
        yield from (passage.sentence.key for passage in passages(record, labels=labels))


def _candidates(pool: Iterable[Record], taken: set[str]) -> Iterator[_Candidate]:
    for number, record in enumerate(pool):
        for passage in passages(record, labels=False):
            if (key := passage.sentence.key) not in taken:
                taken.add(key)
                start, end = passage.extents[0][0], passage.extents[-1][1]
                yield _Candidate(passage.sentence, record, number, start, end)
