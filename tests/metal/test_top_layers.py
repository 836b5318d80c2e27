"""Training and tuning through the encoder's top layers."""

import pytest
import torch
from safetensors.torch import load_file

import metal
from episodes import InputError, Sentence
from metal.config import WordsConfig
from metal.encoders.vectors import WordVectors

CPU = torch.device("cpu")
TOP = ("words.layers=[0,4]", "words.top_layers=2", "network.rank=4", "episodes.names_alone=0.5")
TEXTS = [
    Sentence(tuple(text.split()))
    for text in ("the river floods each spring", "drug", "take one a day and then " * 5)
]


def vectors(precision="float32", **settings):
    return WordVectors(WordsConfig(**settings), CPU, precision)


def read(layers, batch, updates=()):
    return layers.read(batch.vectors, layers.marks, batch.layout.lengths, updates)


@pytest.fixture(scope="module")
def below():
    return vectors(layers=4, top_layers=2)


@pytest.fixture(scope="module")
def folder(train):
    return train(*TOP, "train.steps=10", "train.encoder_learning_rate=0.01")


def test_unchanged_layers_give_what_the_encoder_does_whatever_the_batch(below):
    found, true = read(below.top_layers(), below.batch(TEXTS)), vectors(layers=6).batch(TEXTS)
    assert torch.cosine_similarity(found, true.vectors.float()).min() > 0.95
    alone = torch.cat([read(below.top_layers(), below.batch([one])) for one in TEXTS])
    torch.testing.assert_close(found, alone, atol=1e-4, rtol=1e-4)


def test_merged_layers_give_what_the_updates_do(below):
    layers, batch, random = below.top_layers(), below.batch(TEXTS), torch.Generator().manual_seed(0)
    sizes = [one.weight.shape for one in layers.layers.modules() if hasattr(one, "in_features")]
    updates = [
        (torch.randn(4, b, generator=random) / 9, torch.randn(a, 4, generator=random) / 9)
        for a, b in sizes
    ]
    before, wanted = read(layers, batch), read(layers, batch, updates)
    merged = layers.merged(updates)
    assert (read(merged, batch) - wanted).norm() < (before - wanted).norm() / 5
    assert layers.merged(updates) is merged
    assert torch.equal(read(layers, batch), before)


def test_a_model_keeps_only_its_updates_and_tuning_leaves_them_alone(folder, demo, tmp_path):
    stored = load_file(folder / "weights.safetensors")
    assert sum(one.numel() for one in stored.values()) < 600_000
    assert stored["learner.network.top.up.0"].dtype == torch.float16
    model = metal.load(folder)
    trained, drafts = model.learner.network.top.up[0], model.adapt(demo.pool[:8], tuned=False)
    drafted, tagger = drafts.tag(demo.test[:9]), model.adapt(demo.pool[:8])
    assert trained.any()
    assert torch.equal(trained, stored["learner.network.top.up.0"].float())
    assert not torch.equal(tagger.extractor.predictor.network.top.up[0], trained)
    tagger.save(tmp_path)
    assert metal.load(tmp_path).tag(demo.test[:9]) == tagger.tag(demo.test[:9])
    assert drafts.tag(demo.test[:9]) == drafted


def test_a_run_starts_from_a_model_and_remembers_its_data(folder, demo, tmp_path):
    recipe = {
        "train": {"start": str(folder), "steps": 1, "encoder_learning_rate": 1e-9},
        "network": {"width": 5, "threshold": 0.4},
        "data": {"train": str(demo.folder / "pool.jsonl")},
        "episodes": {"ways": 2, "shots": 1},
        "wandb": {"mode": "disabled"},
    }
    metal.train(recipe, out=tmp_path)
    first, second = metal.load(folder), metal.load(tmp_path)
    torch.testing.assert_close(*(one.learner.network.top.up[0] for one in (first, second)))
    assert (second.config.network.width, second.config.network.threshold) == (48, 0.4)
    assert second.history.seen_types == first.history.seen_types | set(demo.types)
    assert second.config.train.start == folder.name
    with pytest.raises(InputError, match="works for prototypical"):
        metal.train(recipe, ["learner.name=nnshot"], out=tmp_path)


def test_layers_that_the_encoder_lacks_are_refused():
    with pytest.raises(InputError, match=r"top_layers asks for layer 7, but .* has 6"):
        vectors(layers=4, top_layers=3).top_layers()


def test_only_a_name_that_glues_two_words_is_parted(below):
    names = ["politicalparty", "FIRSTNAME", "home_telephonenumber", "temperature", "supernatant"]
    parted = ["political party", "first name", "home_telephone number", *names[3:]]
    assert list(map(below.spaced_name, names)) == parted
    assert vectors().spaced_name(names[0]) == names[0]


@pytest.mark.parametrize("learner", ["meta-tuning", "maml"])
def test_the_rates_of_steps_on_the_top_layers_are_meta_learned(folder, demo, tmp_path, learner):
    recipe = {
        "train": {"start": str(folder), "steps": 2},
        "learner": {"name": learner, "adapt": ["encoder", "head"], "steps": 1},
        "data": {"train": str(demo.folder / "seen.jsonl")},
        "episodes": {"ways": 3, "shots": 4, "missing": 0},
        "wandb": {"mode": "disabled"},
    }
    engine = ["learner.engine=learn2learn-meta-sgd"] * (learner == "maml")
    model = metal.train(recipe, engine, out=tmp_path)
    rates = dict(zip(model.learner.names, model.learner.learned_rates, strict=False))
    assert rates["top.up.0"].any()
    assert model.learner.learned_rates[-1].any()  # that of the head


def test_tuning_in_bfloat16_is_close_to_that_in_float32(folder, demo, monkeypatch):
    model = metal.load(folder)
    moves = []
    for is_halved in (False, True):
        monkeypatch.setattr("metal.learners.tuning.has_bfloat16", lambda _, is_so=is_halved: is_so)
        tuned = model.adapt(demo.pool[:8]).extractor.predictor.network
        moves.append((tuned.top.up[0] - model.learner.network.top.up[0]).flatten())
    assert 0.8 < torch.cosine_similarity(*moves, 0) < 1


@torch.no_grad()
def test_later_rounds_find_the_top_layers_outputs_in_the_cache(folder, demo, monkeypatch):
    model, texts = metal.load(folder, exact=True), [*TEXTS, TEXTS[0]]
    network = model.learner.network

    def agrees(sentences):
        cached, plain = (
            model.features(cache_top=c).read(network, sentences) for c in (True, False)
        )
        return torch.allclose(cached.points, plain.points, atol=1e-3)

    assert agrees(texts[:2])
    assert agrees(texts)
    assert agrees([Sentence(("Drug",))])
    network.top.up[0].mul_(9)
    assert agrees(texts)
    first = model.select(demo.pool[:30], demo.types, demo.test[:3])
    monkeypatch.delattr("metal.network.top_layers.TopLayers.forward")
    assert model.select(demo.pool[:30], demo.types, demo.test[:3]) == first


def test_a_warm_round_and_its_advice_load_no_encoder(folder, demo, cli, monkeypatch):
    metal.write(demo.test[:12], "labels.jsonl")
    line = ["select", demo.folder / "pool.jsonl", "--model", folder, "--labelled=labels.jsonl"]
    line.append(f"--types={','.join(demo.types)},politicalparty")
    cold = cli(*line)
    monkeypatch.delattr("metal.encoders.encoder.load")
    assert cli(*line) == cold and "The next 20 sentences" in cold.err
