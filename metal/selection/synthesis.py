"""Membership queries: new sentences, made by putting one sentence's mention into another."""

from dataclasses import dataclass
from random import Random

from episodes.text.gaps import Gap, as_typed
from episodes.text.records import Record, to_characters
from episodes.text.sentences import Sentence, Span
from metal.selection.rounds import Round

_SOURCES, _TRIES_PER_SENTENCE = 500, 10


@dataclass(frozen=True)
class Swap:
    """The words of `mention` in `donor`, in the place of `replaced` in `context`."""

    context: Sentence
    replaced: Span
    donor: Sentence
    mention: Span

    @property
    def sentence(self) -> Sentence:
        """The new sentence, with the spans of its parts."""
        words = self.donor.part(self.mention.start, self.mention.end)
        return self.context.spliced(self.replaced, words)

    def to_record(self) -> Record:
        """Return the new sentence, with its words joined where they were in its parts."""
        own = self.sentence
        if not own.gaps:
            return Record.from_words(own.words, own.spans)
        text, extents = as_typed(own.words, bytes(Gap(gap == Gap.NONE) for gap in own.gaps))
        return Record(text).with_spans(to_characters(own.spans, extents))


def swaps(task: Round, count: int) -> list[Swap]:
    """Return up to `count` that give new sentences, from mentions that are labelled or predicted.

    The mention may be of another type than the one it replaces: that is where a model cannot
    tell whether to trust the words or their context.
    """
    random = Random(task.seed)
    sample = random.sample(task.pool, min(len(task.pool), _SOURCES))
    sources = [*task.labelled, *map(Sentence.with_spans, sample, task.tag(sample), strict=True)]
    slots = [(sentence, span) for sentence in sources for span in sentence.spans]
    taken = {one.key for one in (*task.labelled, *task.pool)}
    made: dict[str, Swap] = {}
    for _ in range(_TRIES_PER_SENTENCE * count if slots else 0):
        swap = Swap(*random.choice(slots), *random.choice(slots))
        if (key := swap.sentence.key) not in taken and len(made) < count:
            made[key] = swap
    return list(made.values())
