import hashlib
import http.server
import threading
from functools import partial
from pathlib import Path
from random import Random

import pytest
import torch
import yaml

import metal
from episodes import InputError, Sampler, labelled_sentences
from metal.training import steps
from metal.training.corpora import load_corpora
from metal.training.tasks import TrainingEpisodes

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.fixture
def short(demo):
    """A very short run that is evaluated on dev types."""
    return [
        *("train.steps=24", "train.checkpoint_every=5", "network.width=16", "wandb.mode=disabled"),
        *("data.new_types=[]", f"data.dev={demo.folder / 'pool.jsonl'}"),
        "dev={ways: 2, shots: 1, episodes: 4, every: 6, open: true}",
    ]


@pytest.mark.parametrize("learner", ["{}", "{name: maml, engine: learn2learn-meta-sgd, steps: 1}"])
def test_a_resumed_run_ends_as_an_unbroken_one(demo, short, learner, tmp_path, monkeypatch):
    run = partial(metal.train, demo.recipe, [*short, f"learner={learner}"])
    run(out=tmp_path / "whole")
    step, taken = steps._step, []

    def interrupted(state, *rest):
        taken.append(state.step)
        if len(taken) == 18:
            raise KeyboardInterrupt
        return step(state, *rest)

    monkeypatch.setattr(steps, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(out=tmp_path / "broken")
    assert not (tmp_path / "broken").exists()
    with pytest.raises(InputError, match="pass --resume"):
        run(out=tmp_path / "broken")
    with pytest.raises(InputError, match="differs in seed"):
        metal.train(demo.recipe, [*run.args[1], "seed=1"], out=tmp_path / "broken", resume=True)
    run(out=tmp_path / "broken", resume=True)
    assert taken[18:] == list(range(15, 24))
    for name in ("weights.safetensors", "metal.json"):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_the_weights_kept_are_those_best_on_dev(demo, short, tmp_path, monkeypatch):
    step = steps._step

    def ruinous(state, *rest):
        result = step(state, *rest)
        if state.step >= 18:
            state.weights.learner.network.decoder.output.bias.data[0] = 50
        return result

    monkeypatch.setattr(steps, "_step", ruinous)
    metal.train(demo.recipe, [*short, "train.learning_rate=0.01"], out=tmp_path / "m")
    model = metal.load(tmp_path / "m")
    dev = Sampler(labelled_sentences(demo.pool), 2, 1, open=True).episodes(4)
    assert model.history.step <= 18
    assert model.evaluate(dev, tuned=False).f1 == model.history.dev_f1 > 0


def test_training_skips_rare_types_and_leaves_the_callers_state(demo, short, tmp_path, caplog):
    state = torch.get_rng_state()
    metal.train(demo.recipe, [*short, "train.steps=2", "episodes.shots=11"], out=tmp_path / "m")
    assert "skipping types too rare for 11 shots" in caplog.text
    assert torch.equal(torch.get_rng_state(), state)


def test_held_out_types_never_reach_training(demo):
    seen = str(demo.folder / "seen.jsonl")
    data = {"train": seen, "dev": {"path": seen, "types": ["city", "job"]}, "new_types": "Food"}
    [train], [dev] = load_corpora(metal.load_config({"data": data}))
    types = [{span.label for one in part.sentences for span in one.spans} for part in (train, dev)]
    assert types[1] == {"city", "job"}
    assert types[0].isdisjoint({"city", "job", "food"})
    assert not any("Vienna" in one.words for one in train.sentences)
    with pytest.raises(InputError, match="must differ"):
        load_corpora(metal.load_config({"data": {"train": seen, "dev": seen}}))


def test_unlabelled_names_can_count_less(tmp_path):
    (tmp_path / "a.conll").write_text("The O\nGraz B-city\nof O\nIda O\n\nIda O\nsaw O\nthe B-x\n")
    config = metal.load_config(
        {"data": {"train": {"path": str(tmp_path), "unlabelled_names": 0.2}}}
    )
    [corpus], _ = load_corpora(config)
    assert list(corpus.word_weights().values()) == [[1, 1, 1, 0.2], [0.2, 1, 1]]


def test_overlap_with_the_training_data_is_reported(model, demo):
    seen = metal.read(demo.folder / "seen.jsonl")
    tagger = model.adapt(seen[1:5], "City,drug")
    overlap, support = tagger.evaluate([*seen[:3], *demo.test]).overlap
    assert (support["role"], support["sentences"]) == ("support", 2)
    assert (overlap["types"], overlap["sentences"]) == (["city"], 3)
    assert model.adapt(demo.pool[:5]).evaluate(demo.test).overlap == []


def test_a_corpus_comes_from_metal_data_or_else_its_checked_source(demo, monkeypatch):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=demo.folder)
    digest = hashlib.sha256((demo.folder / "pool.jsonl").read_bytes()).hexdigest()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def size(checksum):
            source = {
                "url": f"http://127.0.0.1:{server.server_port}/pool.jsonl",
                "sha256": checksum,
            }
            config = metal.load_config(
                {"data": {"train": {"path": "test.jsonl", "source": source}}}
            )
            return len(load_corpora(config)[0][0].sentences)

        monkeypatch.setenv("METAL_DATA", str(demo.folder))
        assert size(digest) == len(demo.test)
        monkeypatch.delenv("METAL_DATA")
        with pytest.raises(InputError, match="cannot download"):
            size("0" * 64)
        assert size(digest) == len(demo.pool)
        server.shutdown()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.stpes=5", "unknown config key train.stpes; did you mean 'steps'"),
        ("trian.steps=5", "did you mean 'train'"),
        ("learning_rate=1", "did you mean train.learning_rate"),
        ("data.train.0.max_sentence=1", "did you mean 'max_sentences'"),
        ("train.steps=many", "train.steps: Input should be a valid integer"),
        ("train.steps=0", "greater than 0"),
        ("learner.name=mamml", "'prototypical', 'maml'"),
        ("learner.name=mamml", "or MODULE:CLASS"),
        ("learner.engine=learn2learn", "set learner.name=maml"),
        ("data.train.7.path=x", "cannot set"),
        ("network.decoder=crf", "set learner.name=supervised"),
        ("words.file=glove.txt", "set words.kind=static"),
        ("data.leave_out=weibo", "no training path starts so"),
        ("steps", "expected KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(demo, override, message):
    with pytest.raises(InputError, match=message):
        metal.load_config(demo.recipe, [override])


def test_recipes_load_by_name_and_extend_each_other():
    base = metal.load_config("few-nerd")
    maml = metal.load_config("few-nerd-maml", ["train.learning_rate=1e-4"])
    assert (maml.data, maml.learner.name, maml.train.learning_rate) == (base.data, "maml", 1e-4)
    assert metal.load_config("few-nerd-static").words.kind == "static"
    groups = (base.data.train[0].types, base.data.dev[0].types, base.data.new_types)
    assert [len(group) for group in groups] == [36, 13, 17]


def test_the_sweep_sets_real_keys():
    from wandb.sdk.launch.sweeps.utils import create_sweep_command_args

    sweep = yaml.safe_load((CONFIGS / "sweeps/few-nerd.yaml").read_text())
    values = {
        key: {"value": spec["values"][-1] if "values" in spec else spec["max"]}
        for key, spec in sweep["parameters"].items()
    }
    overrides = create_sweep_command_args({"args": values})["args_no_hyphens"]
    assert metal.load_config("few-nerd", overrides) != metal.load_config("few-nerd")


@pytest.mark.parametrize("recipe", sorted(path.stem for path in CONFIGS.glob("*.yaml")))
def test_every_recipe_loads_credits_its_data_and_keeps_clear_of_crossner(recipe):
    seen, dev = metal.load_config(recipe).data.corpora
    assert seen
    assert all(one.credit and "crossner" not in one.path for one in (*seen, *dev))


def test_a_recipe_can_join_others_add_to_a_list_and_leave_a_corpus_out(tmp_path):
    (tmp_path / "a.yaml").write_text("{seed: 1, data: {train: [one, two]}}")
    (tmp_path / "b.yaml").write_text("{seed: 2, train: {steps: 7}}")
    (tmp_path / "c.yaml").write_text("{extends: [a.yaml, b.yaml], data: {train+: three}}")
    config = metal.load_config(tmp_path / "c.yaml", ["data.leave_out=tw"])
    assert (config.seed, config.train.steps) == (2, 7)
    assert [corpus.path for corpus in config.data.corpora[0]] == ["one", "three"]


@pytest.mark.parametrize("fold", range(1, 8))
def test_a_fold_tunes_on_the_next_domain_and_never_meets_its_own(fold):
    seen, dev = metal.load_config("snips", [f"data.fold={fold}"]).data.corpora
    domains = [{int(one.path.split("fold")[1][0]) for one in group} for group in (seen, dev)]
    assert domains == [set(range(1, 8)) - {fold, fold % 7 + 1}, {fold % 7 + 1}]


def test_other_names_of_seen_types_are_trained_on_and_count_as_overlap(demo, tmp_path):
    settings = ["episodes={sentences: [0, 4], nameless: 0.3}", "train.steps=12", "network.width=8"]
    settings += ["data.names={english: {city: ['town: where people live']}}", "wandb.mode=disabled"]
    model = metal.train(demo.recipe, settings, out=tmp_path / "m")
    source = TrainingEpisodes(load_corpora(model.config)[0], model.config)
    drawn = {pair for seed in range(60) for pair in source.draw(Random(seed)).described.items()}
    assert ("town", "where people live") in drawn
    assert model.history.overlap(["Town"], [])[0]["types"] == ["town"]
