"""Looking on purpose for the types that have few examples.

Uncertainty does not find them: a model that has never met a type is sure that it is absent.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from episodes.text.sentences import Sentence, count_types
from metal.network.support import name_sentence
from metal.selection.budget import SelectionBatch
from metal.selection.pools import Pool
from metal.selection.related_words import WordIndex
from metal.selection.rounds import Round

_FEW_MENTIONS, _SHARE, _LEAST_CHANCE, _OF_A_MATCH = 3, 0.4, 0.1, 0.5
_SENTENCES_PER_WORD, _MOST_QUERIES, _MATCHED_SENTENCES = 10, 200, 10


def sought_types(task: Round) -> Sequence[str]:
    """Return those in focus or else the rare ones.

    Before any mention none is rarer, so then only those with terms or patterns are sought.
    """
    mentions = count_types(task.labelled)
    names = task.types if mentions else task.types.lexicon.entries
    rare = [name for name in names if mentions[name] < _FEW_MENTIONS]
    return task.focus or rare


def take_likely(task: Round, rows: Sequence[int], chances: Tensor, batch: SelectionBatch) -> None:
    """Take the sentences likeliest to hold a sought type, with the types in turn.

    `chances` is [rows, types]. A focus gets all of the budget, and rare types a share.
    """
    names, mentions = sought_types(task), count_types(task.labelled)
    chances = chances[:, [task.support.types.index(name) for name in names]]
    for at, row in enumerate(rows) if any(name in task.types.lexicon for name in names) else ():
        for name in {one.label for one in task.types.lexicon.matches(task.pool[row])} & {*names}:
            chances[at, names.index(name)] += _OF_A_MATCH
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
    """Return the places of sentences with words like a sought type's name or examples."""
    if not (names := sought_types(task)):
        return set()
    sentences = (one.sentence for one in pool.entries())
    if not (index := WordIndex(task.features.vectors, sentences, _SENTENCES_PER_WORD)).words:
        return set()
    described = (name_sentence(name, text) for name in names for text in ("", task.types[name]))
    examples = [
        word
        for one in task.labelled
        for span in one.spans
        for word in one.words[span.start : span.end]
        if span.label in names
    ]
    phrases = [*(one.words for one in described), *([word] for word in dict.fromkeys(examples))]
    likeness, found = index.likeness(phrases[:_MOST_QUERIES]), set[int]()
    # Each query's nearest word, then each one's second nearest, and so on.
    for at in likeness.topk(min(size, len(index.words)), dim=0).indices.flatten().tolist():
        if len(found) < size:
            found.update(index.rows[index.words[at]])
    return found


def with_matches(task: Round, pool: Iterable[Sentence]) -> set[int]:
    """Return the places of the first few sentences with a term or a pattern of each sought type."""
    lexicon, found = task.types.lexicon, set[int]()
    wanted = Counter({name: _MATCHED_SENTENCES for name in sought_types(task) if name in lexicon})
    for row, sentence in enumerate(pool):
        if not wanted:
            break
        if names := {one.label for one in lexicon.matches(sentence)} & wanted.keys():
            wanted -= Counter(names)
            found.add(row)
    return found
