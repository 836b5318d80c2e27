from math import log

import pytest
import torch

from episodes import InputError, Record, labelled_sentences
from metal.selection.choice import Basket, take_covering
from metal.selection.scores import bald

STRATEGIES = ["bald", "top-bald", "random"]


def test_bald_is_disagreement_and_not_doubt():
    sure_apart, both_unsure, mixed = [[1, 0], [0, 1]], [[0.5, 0.5]] * 2, [[1, 0], [0.5, 0.5]]
    probabilities = torch.tensor([sure_apart, both_unsure, mixed]).transpose(0, 1)
    by_hand = -(0.75 * log(0.75) + 0.25 * log(0.25)) - log(2) / 2
    assert bald(probabilities).tolist() == pytest.approx([log(2), 0, by_hand], abs=1e-6)


def test_coverage_prefers_what_is_new_and_cheap():
    likeness = torch.tensor([[1.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
    basket = Basket([4, 2, 5, 1], count=4, words=None)
    take_covering(likeness, range(4), torch.tensor([3.0, 2, 9]), torch.tensor([0.0, 0, 1]), basket)
    assert list(basket.chosen) == [1, 2]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_nothing_labelled_or_repeated_is_picked(model, demo, strategy):
    texts = [record.text for record in demo.pool[:12]]
    pool = [*texts, *map(str.upper, texts), "  ".join(texts)]
    as_words = [Record.from_words(s.words, s.spans) for s in labelled_sentences(demo.pool[2:4])]
    picks = model.select(pool, demo.types, [*demo.pool[:2], *as_words], count=99, strategy=strategy)
    assert sorted(pick.text for pick in picks) == sorted(texts[4:])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_words_are_a_ceiling_but_one_sentence_is_always_chosen(model, demo, strategy):
    picks = model.select(demo.pool, demo.types, words=60, strategy=strategy)
    chosen = labelled_sentences(demo.pool[pick.fields["record"]] for pick in picks)
    assert 50 < sum(len(sentence.words) for sentence in chosen) <= 60
    assert len(model.select(demo.pool, demo.types, words=1, strategy=strategy)) == 1
    chinese = ["她在深圳工作。", "他住在杭州市。", "我们去了北京。"]
    assert len(model.select(chinese, "city", words=15, strategy=strategy)) == 2


def test_a_pick_says_where_it_came_from_and_copies_nothing_else(model):
    text = "😀 Take  aspirin.\n\n她头痛。 Then rest."
    pool = ["", {"id": "x", "text": text, "gold": "secret"}]
    picks = model.select(pool, "drug", count=9)
    assert len(picks) == 3
    for pick in picks:
        assert text[pick.fields["offset"] :].startswith(pick.text)
        assert pick.fields == {"id": "x", "record": 1, "offset": pick.fields["offset"]}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_seed_decides_and_batches_do_not(model, demo, strategy, monkeypatch):
    def picks(seed):
        return model.select(demo.pool, demo.types, demo.test[:3], strategy=strategy, seed=seed)

    first = picks(1)
    monkeypatch.setattr("metal.words.vectors.WORDS_PER_BATCH", 40)
    assert picks(1) == first != picks(2)


def test_from_names_alone_bald_finds_sentences_that_hold_the_types(model, demo):
    def mentions(strategy):
        rounds = (
            model.select(demo.pool, demo.types, count=6, strategy=strategy, seed=s)
            for s in range(4)
        )
        return sum(
            len(demo.pool[pick.fields["record"]].spans) for picks in rounds for pick in picks
        )

    assert mentions("bald") > 1.3 * mentions("random")


def test_an_exhausted_pool_is_an_error(model, demo):
    with pytest.raises(InputError, match="no sentence left"):
        model.select(demo.pool[:3], demo.types, demo.pool[:3])
