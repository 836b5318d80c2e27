import sys
from dataclasses import replace

import pytest
import torch

import metal
from episodes import labelled_sentences
from metal.learners import new_learner
from metal.learners.inner_loop import INSTALL_LEARN2LEARN, learn2learn_modules
from metal.network.labels import Labels
from metal.network.support import Support

ALL_PARTS = "[characters, context, decoder, metric, head]"


@pytest.fixture
def meta_loss(model, demo):
    """Builds a small float64 MAML, and a function for its loss on one episode."""
    sentences = list(labelled_sentences(demo.pool[:8]))
    support = Support.of(sentences[:5], dict.fromkeys(demo.types, "a term"), model.vectors)
    query = model.vectors.batch(sentences[5:])
    labels = Labels.of([one.spans for one in sentences[5:]], support.types, query.layout)
    support = replace(support, weights=support.weights.double())
    weights = torch.ones(len(query.vectors), dtype=torch.double)

    def build(engine="builtin", order=2, parts=ALL_PARTS, steps=2):
        overrides = ["network={width: 8, metric_width: 4, decoder_width: 4, dropout: 0}"]
        overrides += [f"learner={{name: maml, engine: {engine}, order: {order}, adapt: {parts}}}"]
        config = metal.load_config({}, [*overrides, f"learner.steps={steps}"])
        torch.manual_seed(0)
        learner = new_learner(config, query.vectors.shape[1], 0).double().train()
        learner.network.standardise_by(query)

        def loss():
            adapted = learner.adapt(support)
            return adapted.loss(adapted.network.read(query), labels, query.layout, weights)

        return learner, loss

    return build


def gradient(learner, loss):
    gradients = torch.autograd.grad(loss(), list(learner.network.parameters()))
    return torch.cat([one.flatten() for one in gradients])


@pytest.mark.parametrize("engine", ["learn2learn", "learn2learn-meta-sgd"])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("parts", [ALL_PARTS, "[head]"])
def test_learn2learn_gives_the_built_in_meta_gradients(
    meta_loss, engine, order, parts, monkeypatch
):
    maml, meta_sgd = learn2learn_modules()
    theirs = maml.MAML if engine == "learn2learn" else meta_sgd.MetaSGD
    steps, adapt = [], theirs.adapt
    monkeypatch.setattr(theirs, "adapt", lambda *arguments: steps.append(adapt(*arguments)))
    expected = gradient(*meta_loss("builtin", order, parts))
    torch.testing.assert_close(gradient(*meta_loss(engine, order, parts)), expected)
    assert len(steps) == 2


@pytest.mark.parametrize("engine", ["builtin", "learn2learn"])
def test_second_order_matches_finite_differences_and_first_order_does_not(meta_loss, engine):
    learner, loss = meta_loss(engine)
    second, first = gradient(learner, loss), gradient(*meta_loss(engine, order=1))
    start = torch.nn.utils.parameters_to_vector(learner.network.parameters()).detach()
    for direction in (torch.randn_like(start), second - first):
        step, sides = 1e-6 * direction / direction.norm(), []
        for point in (start + step, start - step):
            torch.nn.utils.vector_to_parameters(point, learner.network.parameters())
            sides.append(loss().item())
        slope = (sides[0] - sides[1]) / 2
        assert (second @ step).item() == pytest.approx(slope, rel=1e-5, abs=0)
    assert (first @ step).item() != pytest.approx(slope, rel=1e-2, abs=0)


def test_meta_sgd_learns_its_rates(meta_loss):
    learner, loss = meta_loss("learn2learn-meta-sgd")
    gradients = torch.autograd.grad(loss(), list(learner.learned_rates))
    assert all(one.abs().sum() > 0 for one in gradients)


def test_only_the_chosen_parts_adapt_and_the_head_starts_from_prototypes(train, demo):
    model = metal.load(train("learner.name=maml", "learner.steps=2", "learner.warm_up=0.9"))
    stepped, start = (
        one.adapt(demo.pool[:9], demo.types).extractor.predictor
        for one in (model, model.with_inner_steps(0))
    )
    before = start.network.state_dict()
    after = stepped.network.state_dict()
    moved = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert moved == {"decoder", "mixer"}
    support = Support.of(
        list(labelled_sentences(demo.pool[:9], model.config.text.cutting)),
        dict.fromkeys(demo.types, ""),
        model.vectors,
    )
    torch.testing.assert_close(start.head.maps, support.fit(model.learner.network).maps)
    assert not torch.equal(start.head.maps, stepped.head.maps)


def test_loading_learn2learn_leaves_no_trace():
    learn2learn_modules.cache_clear()
    learn2learn_modules()
    assert not [name for name in sys.modules if name.startswith("learn2learn")]


def test_without_learn2learn_only_training_through_it_is_refused(train, demo, cli, monkeypatch):
    overrides = ("learner.name=maml", "learner.steps=2", "learner.warm_up=0.9")
    overrides += ("learner.engine=learn2learn-meta-sgd",)
    folder = train(*overrides)
    learn2learn_modules.cache_clear()
    monkeypatch.setitem(sys.modules, "learn2learn", None)
    assert INSTALL_LEARN2LEARN in cli("train", demo.recipe, *overrides, "--out=m", status=2).err
    assert metal.load(folder).adapt(demo.pool[:9]).evaluate(demo.test).f1 > 30
