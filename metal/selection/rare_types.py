"""Looking on purpose for the types that have few examples.

Uncertainty does not find them: a model that has never met a type is sure that it is absent.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from episodes.text.sentences import count_types
from metal.encoders.encoder import Encoder
from metal.network.support import name_sentence
from metal.selection.budget import SelectionBatch
from metal.selection.pools import Pool
from metal.selection.rounds import Round

_FEW_MENTIONS, _SHARE, _LEAST_CHANCE = 3, 0.4, 0.1
_SENTENCES_PER_WORD, _MOST_WORDS, _WORDS_AT_ONCE, _MOST_QUERIES = 10, 300_000, 10_000, 200


def sought_types(task: Round) -> Sequence[str]:
    """Return those in focus or else the rare ones. Before any mention, none is rarer."""
    mentions = count_types(task.labelled)
    rare = [name for name in task.types if mentions and mentions[name] < _FEW_MENTIONS]
    return task.focus or rare


def take_likely(task: Round, rows: Sequence[int], chances: Tensor, batch: SelectionBatch) -> None:
    """Take the sentences likeliest to hold a sought type, with the types in turn.

    `chances` is [rows, types]. A focus gets all of the budget, and rare types a share.
    """
    names, mentions = sought_types(task), count_types(task.labelled)
    chances = chances[:, [task.support.types.index(name) for name in names]]
    if not task.focus:
        chances = chances * (chances >= _LEAST_CHANCE)
    turns = torch.tensor([1.0 + mentions[name] * (not task.focus) for name in names])
    groups = torch.tensor(task.groups)[list(rows)]
    repeats = Counter(task.labelled_groups)
    worth = torch.tensor([1 / (1 + repeats[group]) for group in groups.tolist()])
    kept = 0 if task.focus else (1 - _SHARE) * batch.room - 1e-9
    while names and not batch.is_full:
        is_open = torch.tensor([batch.fits(row, kept) for row in rows])
        values = chances * (worth * is_open)[:, None] / turns
        at, kind = divmod(int(values.argmax()), len(names))
        if not values[at, kind] > 0:
            return
        batch.add(rows[at])
        turns[kind] += 1
        worth[groups == groups[at]] /= 2


def with_related_words(task: Round, pool: Pool, size: int) -> set[int]:
    """Return the places of sentences with words like a sought type's name or examples.

    It reads static vectors alone, once for each distinct word, so it suits a pool of any size.
    """
    if not (names := sought_types(task)):
        return set()
    places: dict[str, list[int]] = defaultdict(list)
    for row, entry in enumerate(pool.entries()):
        for word in dict.fromkeys(map(str.lower, filter(str.isalpha, entry.sentence.words))):
            has_room = word in places or len(places) < _MOST_WORDS
            if has_room and len(places[word]) < _SENTENCES_PER_WORD:
                places[word].append(row)
    if not places:
        return set()
    source, words = task.features.vectors.source, list(places)
    table = source.pieces() if isinstance(source, Encoder) else source
    centre = table.encode([words[:_WORDS_AT_ONCE]]).mean(0)

    def unit(phrase: Sequence[str]) -> Tensor:
        return functional.normalize(table.encode([list(map(str.lower, phrase))]) - centre)

    described = (name_sentence(name, text) for name in names for text in ("", task.types[name]))
    examples = [
        word
        for one in task.labelled
        for span in one.spans
        for word in one.words[span.start : span.end]
        if span.label in names
    ]
    phrases = [*(one.words for one in described), *([word] for word in dict.fromkeys(examples))]
    queries = torch.stack([unit(one).mean(0) for one in phrases[:_MOST_QUERIES]])
    parts = (words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE))
    likeness = torch.cat([unit(part) @ queries.T for part in parts])
    found: set[int] = set()
    # Each query's nearest word, then each one's second nearest, and so on.
    for at in likeness.topk(min(size, len(words)), dim=0).indices.flatten().tolist():
        if len(found) < size:
            found.update(places[words[at]])
    return found
