import json
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import metal
from episodes import InputError, Record, Span, labelled_sentences
from metal.selection.budget import SelectionBatch
from metal.selection.choice import CHOICES
from metal.selection.coverage import take_covering, take_sieved
from metal.selection.gate import Gate
from metal.selection.measures import SCORES
from metal.selection.synthesis import Swap

STRATEGIES = ["bald", "top-bald", "sample-mnlp", "sieve-bald", "random"]


def test_coverage_prefers_what_is_new_and_cheap():
    likeness = torch.tensor([[1.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
    batch = SelectionBatch([4, 2, 5, 1], count=4, words=None)
    take_covering(likeness, range(4), torch.tensor([3.0, 2, 9]), torch.tensor([0.0, 0, 1]), batch)
    assert list(batch.chosen) == [1, 2]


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
    monkeypatch.setattr("metal.encoders.vectors.WORDS_PER_BATCH", 40)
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


def test_the_sieves_skip_repeats_and_keep_to_the_budget():
    likeness = torch.tensor([[1.0, 0, 0], [1, 0, 0], [0, 0.1, 0], [0, 1, 0], [0, 0, 1]])
    batch = SelectionBatch([2] * 5, count=None, words=5)
    take_sieved(enumerate(likeness), torch.tensor([3.0, 4, 1]), torch.zeros(3), batch)
    assert list(batch.chosen) == [3, 0]


@pytest.mark.parametrize("choice", CHOICES)
def test_every_way_of_choosing_works_with_every_score(model, demo, choice):
    for score in SCORES:
        picks = model.select(
            demo.pool[:12], demo.types, demo.test[:3], count=3, strategy=f"{choice}-{score}"
        )
        assert len({pick.text for pick in picks}) == 3


def test_sampling_follows_the_score(model):
    pool, strategy = ["one", "one two three"], metal.Strategy(lambda view: view.lengths, "sample")
    picks = [model.select(pool, "a", count=1, strategy=strategy, seed=s)[0] for s in range(120)]
    assert fmean(pick.text == "one" for pick in picks) == pytest.approx(1 / 4, abs=0.1)


def test_a_shortlist_bounds_the_sentences_that_are_scored(model, demo):
    met = []
    strategy = metal.Strategy(lambda view: met.extend(view.rows) or view.lengths, shortlist=9)
    assert len(model.select(demo.pool, demo.types, count=2, strategy=strategy)) == 2
    assert len(met) == 9


def test_a_users_own_function_is_a_strategy(cli, train, demo):
    Path("own_scores.py").write_text(
        "def shouting(view):\n"
        "    return [sum(map(str.isupper, one.words)) for one in view.sentences]\n"
        "def broken(view):\n"
        "    return [[1.0]]\n"
    )
    Path("pool.txt").write_text("quiet words\nVERY LOUD words\nsome MORE\n")
    command = ("select", "pool.txt", "--model", train(), "--types=a", "--count=1", "--strategy")
    assert json.loads(cli(*command, "own_scores:shouting").out)["text"] == "VERY LOUD words"
    assert "one number for each" in cli(*command, "own_scores:broken", status=2).err
    assert "cannot load" in cli(*command, "own_scores:missing", status=2).err


@given(st.floats(0.02, 1), st.integers(), st.sampled_from([-0.01, 0, 0.01]))
def test_a_gate_holds_its_rate_however_the_scores_drift(rate, seed, drift):
    gate, random, admitted = Gate(rate), Random(seed), 0
    for met in range(1, 301):
        admitted += gate.admits(random.random() + drift * met)
        assert admitted <= rate * met + 1e-6
    assert admitted >= 300 * rate - 2 / rate - 2


def test_a_gate_admits_the_high_scores():
    gate, random = Gate(0.1), Random(0)
    scores = [random.random() for _ in range(2000)]
    assert fmean(filter(gate.admits, scores)) > 0.85


def test_a_stream_is_read_lazily_and_learns_on_the_way(model, demo, monkeypatch):
    monkeypatch.setattr("metal.selection.selector._STREAM_WORDS", 40)
    stream, labelled, sizes = iter(demo.pool), [], []

    def score(view):
        sizes.append(len(view.task.labelled))
        return SCORES["mnlp"](view)

    picks = model.selector(stream, demo.types, labelled).sift(0.25, score)
    labelled.append(demo.pool[next(picks).fields["record"]])
    assert stream.__length_hint__() > len(demo.pool) / 2
    labelled.extend(demo.pool[pick.fields["record"]] for pick in picks)
    assert 10 <= len(labelled) <= len(demo.pool) / 4
    assert sizes[0] == 0 < sizes[-1]


def test_synthetic_sentences_are_new_marked_and_made_of_known_words(cli, train, demo):
    metal.write(demo.test[:6], "labels.jsonl")
    command = ("select", demo.folder / "pool.jsonl", "--model", train(), "--labelled=labels.jsonl")
    printed = cli(*command, "--synthesise", "--count=4")
    made = [json.loads(line) for line in printed.out.splitlines()]
    real = list(labelled_sentences([*demo.pool, *demo.test]))
    assert [(one["synthetic"], "spans" in one) for one in made] == [(True, False)] * 4
    new = list(labelled_sentences(Record(one["text"], ()) for one in made))
    assert {one.key for one in new}.isdisjoint(one.key for one in real)
    assert {word for one in new for word in one.words} <= {w for s in real for w in s.words}
    assert "The next 20 sentences should bring" in printed.err


def test_a_swap_keeps_the_spacing_and_the_labels_of_its_parts(model):
    texts = {"Take 5mg (daily).": Span(5, 8, "dose"), "Or co-codamol?": Span(3, 13, "drug")}
    records = (Record(text, (span,)) for text, span in texts.items())
    one, other = labelled_sentences(records, model.config.text.cutting)
    made = Swap(one, one.spans[0], other, other.spans[0]).to_record()
    assert made.text == "Take co-codamol (daily)."
    assert [(span.text, span.label) for span in made.spans] == [("co-codamol", "drug")]


def test_a_policy_trains_saves_and_chooses(model, demo, tmp_path):
    policy = metal.train_policy(model, metal.read(demo.folder / "seen.jsonl"), rounds=3)
    assert policy.direct.any()
    policy.save(tmp_path / "policy.json")
    picks = [
        model.select(demo.pool, demo.types, strategy=one)
        for one in (policy, str(tmp_path / "policy.json"), "random")
    ]
    assert picks[0] == picks[1] != picks[2]


def test_a_tagger_picks_what_its_model_would(model, demo):
    tagger = model.adapt(demo.test[:2], demo.types)
    assert tagger.select(demo.pool) == model.select(
        demo.pool, demo.types, demo.test[:2], strategy="mnlp"
    )


@pytest.mark.parametrize(("budget", "most"), [({"count": 10}, 1), ({"words": 100}, 6)])
def test_headings_and_page_numbers_are_seldom_picked(demo, budget, most):
    words = {word for one in demo.test for word in one.text.split() if word.isalpha()}
    words -= {word for one in demo.test for span in one.spans for word in span.text.split()}
    junk = [*map(str.capitalize, sorted(words)), *(f"Page {number}" for number in range(40))]
    model = metal.load("en-small")
    picks = model.select([*junk, *demo.pool], demo.types, demo.test[:4], **budget)
    assert sum(one.text in junk for one in picks) <= most  # one page number is worth showing


@pytest.mark.parametrize("strategy", ["bald", "entropy"])
def test_near_duplicates_do_not_crowd_out_other_sentences(model, demo, strategy):
    form = "Order {} of zorblaxin quintozide was sent to Krakozhia Pharma by courier."
    pool = [*(one.text for one in demo.pool[:20]), *map(form.format, range(400))]
    picks = model.select(pool, demo.types, count=6, strategy=strategy)
    assert sum(one.text.startswith("Order") for one in picks) <= 1


def test_a_stream_does_not_favour_one_word_lines(model):
    pool = [f"w{n}" if n % 2 else f"w{n} and many more words follow" for n in range(200)]

    def score(view):
        return 2.0 - (view.lengths[view.layout.sentence] > 2).double()

    picks = list(model.selector(pool, "drug").sift(0.1, score))
    assert len(picks) >= 15
    assert sum(" " not in one.text for one in picks) <= 2
