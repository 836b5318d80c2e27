"""What every kind of model promises."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch

import metal
from episodes import Sampler, Span, labelled_sentences
from metal.learners.prototypical import Prototypical
from metal.selection.measures import SCORES

MAML = ("learner.name=maml", "learner.steps=2", "learner.warm_up=0.9")
KINDS = {
    "prototypical": (),
    "static": ("words.kind=static",),
    "maml": MAML,
    "meta-sgd, second order, all parts": (
        *MAML,
        "learner.order=2",
        "learner.adapt=[characters, context, decoder, metric, head]",
        "learner.engine=learn2learn-meta-sgd",
    ),
    "meta-tuning": ("learner.name=meta-tuning", "learner.warm_up=0.95"),
    "word prototypes": ("learner.name=word-prototypes",),
    "structshot": ("learner.name=structshot",),
    "fine-tune": ("learner.name=fine-tune", "train.batch_words=100", "train.epochs=4"),
}


def pytest_generate_tests(metafunc):
    own = metafunc.config.getoption("learner")
    kinds = [pytest.param(one, marks=[pytest.mark.slow] * one.startswith("meta-")) for one in KINDS]
    metafunc.parametrize("kind", [own] if own else [*kinds, "matching:Matching"], scope="module")


@pytest.fixture(scope="module")
def folder(kind, train, tmp_path_factory):
    """The learner that the docs give as an example counts as one more."""
    page = (Path(__file__).parents[2] / "docs/own-learner.md").read_text("utf-8")
    modules = tmp_path_factory.mktemp("modules")
    (modules / "matching.py").write_text(page.split("```python\n")[1].split("```")[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.path", [*sys.path, str(modules)])
        yield train(*KINDS.get(kind, [f"learner.name={kind}"]))


@pytest.fixture(scope="module")
def model(folder):
    return metal.load(folder)


@pytest.fixture(scope="module")
def tagger(model, demo):
    return model.adapt(demo.pool[:16], demo.types)


def assert_same(one, other, tolerance=2e-3):
    assert one == other
    scores = [[span.score for record in side for span in record.spans] for side in (one, other)]
    assert scores[0]
    assert scores[0] == pytest.approx(scores[1], abs=tolerance)


def test_it_learns_new_types_and_gains_from_examples(model, tagger, demo):
    names_alone = model.adapt(types=demo.types).evaluate(demo.test).f1
    floor = 45 if isinstance(model.learner, Prototypical) else 25
    assert tagger.evaluate(demo.test).f1 > max(names_alone + 10, floor)


def test_a_saved_tagger_predicts_the_same_without_its_model(folder, demo, tmp_path):
    shutil.copytree(folder, tmp_path / "model")
    tagger = metal.load(tmp_path / "model").adapt(demo.pool[:16])
    tagger.save(tmp_path / "tagger")
    shutil.rmtree(tmp_path / "model")
    assert_same(metal.load(tmp_path / "tagger").tag(demo.test), tagger.tag(demo.test), 0)


def test_a_text_is_tagged_the_same_alone_and_in_a_batch(tagger, demo):
    assert_same([tagger.tag(record.text)[0] for record in demo.test], tagger.tag(demo.test))


def test_the_order_of_types_and_of_the_support_does_not_matter(model, tagger, demo):
    backwards = model.adapt(demo.pool[:16][::-1], demo.types[::-1])
    assert_same(backwards.tag(demo.test), tagger.tag(demo.test))
    picks = [model.select(demo.pool, types, count=4) for types in (demo.types, demo.types[::-1])]
    assert picks[0] == picks[1]


def test_adapting_and_selecting_change_neither_the_model_nor_the_random_state(model, demo):
    before = {name: tensor.clone() for name, tensor in model.learner.state_dict().items()}
    random_state = torch.get_rng_state()
    model.adapt(demo.pool[:8])
    model.select(demo.pool, demo.types, demo.pool[:8])
    torch.testing.assert_close(dict(model.learner.state_dict()), before, rtol=0, atol=0)
    assert torch.equal(torch.get_rng_state(), random_state)


@pytest.mark.parametrize("ways", [(2, 2), (2, 3)])
def test_episodes_are_scored_the_same_alone_and_together(model, demo, ways):
    sentences = list(labelled_sentences(demo.pool))
    drawn = (Sampler(sentences, count, 1).episodes(2, seed) for seed, count in enumerate(ways))
    episodes = [one for some in drawn for one in some]
    assert len({frozenset(one.types) for one in episodes}) > 1
    alone = [model.evaluate([one]).predictions[0] for one in episodes]
    assert model.evaluate(episodes).predictions == alone


def test_changing_the_query_labels_changes_no_prediction(model, demo):
    episodes = list(Sampler(labelled_sentences(demo.pool), 2, 2, open=True).episodes(4))
    wrong = [
        replace(e, query=tuple(replace(one, spans=(Span(0, 1, e.types[0]),)) for one in e.query))
        for e in episodes
    ]
    honest, scrambled = model.evaluate(episodes), model.evaluate(wrong)
    assert honest.predictions == scrambled.predictions
    assert honest.f1 > scrambled.f1 + 10


@pytest.mark.parametrize("strategy", ["bald", "top-bald", "random"])
def test_changing_the_pool_labels_changes_no_selection(model, demo, strategy):
    # These spans end inside words, so even the word breaks would move if labels were read.
    wrong = [record.with_spans([Span(1, 5, "dose")]) for record in demo.pool]
    picks = [
        model.select(pool, demo.types, demo.test[:4], count=5, strategy=strategy)
        for pool in (demo.pool, wrong, [record.text for record in demo.pool])
    ]
    assert picks[0] == picks[1] == picks[2]
    assert [pick.spans for pick in picks[0]] == [None] * 5


def test_every_score_tells_sentences_apart(model, demo):
    values = {}

    def all_scores(view):
        values.update({name: view.scored_by(score)[0] for name, score in SCORES.items()})
        return view.lengths

    model.select(demo.pool[:20], demo.types, demo.test[:4], strategy=all_scores)
    assert [name for name, one in values.items() if one.min() < 0 or one.std() == 0] == []
    assert values.keys() == SCORES.keys()
