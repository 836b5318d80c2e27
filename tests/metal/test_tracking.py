"""Through the real wandb client."""

import http.server
import json
import os
import socket
import struct
import subprocess
import sys
import threading

import pytest

import metal
from episodes import Sampler, labelled_sentences, write_episodes

SHORT = ["train.steps=20", "network.width=16", "data.new_types=[]"]


@pytest.fixture
def command(tmp_path):
    """wandb keeps its settings for the life of a process, so each run gets its own."""

    def run(*arguments, **environment):
        environment = {**os.environ, "WANDB_DIR": str(tmp_path), **environment}
        done = subprocess.run(
            [sys.executable, "-m", "metal", *map(str, arguments)],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


def logged(run_folder):
    """The config and the history keys in an offline run's log, which has LevelDB's framing."""
    from wandb.proto.wandb_internal_pb2 import Record

    data, at, whole, config, history = (
        next(run_folder.glob("*.wandb")).read_bytes(),
        7,
        b"",
        {},
        set(),
    )
    while at + 7 <= len(data):
        if (left := -at % 32768) and left < 7:
            at += left
            continue
        size, part = struct.unpack_from("<HB", data, at + 4)
        whole, at = whole + data[at + 7 : at + 7 + size], at + 7 + size
        if part in (1, 4):
            record, whole = Record.FromString(whole), b""
            config |= {one.key: json.loads(one.value_json) for one in record.run.config.update}
            config |= {"group": record.run.run_group} if record.run.run_group else {}
            history |= {one.key or one.nested_key[0] for one in record.history.item}
    return config, history


def test_training_logs_offline_without_a_login_and_keeps_text_and_weights(command, demo, tmp_path):
    dev = [f"data.dev={demo.folder / 'pool.jsonl'}", "dev={ways: 2, shots: 1, episodes: 2}"]
    messages = command("train", demo.recipe, *SHORT, *dev, "--out=model")
    [run] = tmp_path.glob("wandb/offline-run-*")
    [line] = [line for line in messages.splitlines() if "wandb" in line]
    assert line.endswith(f"wandb sync wandb/{run.name}")
    config, history = logged(run)
    assert config["train"]["steps"] == 20
    assert {"train/loss", "train/words_per_second", "dev/f1", "dev/per_type"} <= history
    files = [path for path in run.rglob("*") if path.is_file()]
    everything = b"".join(path.read_bytes() for path in files)
    assert b"symptom" in everything
    assert b"omeprazole" not in everything
    assert b"Vienna" not in everything
    uploaded = next(run.glob("*.wandb")).read_bytes()
    host = socket.gethostname().encode()
    assert bytes([len(host)]) + host not in uploaded  # as Protocol Buffers write a string
    assert str(demo.folder).encode() not in uploaded
    assert not any(path.suffix == ".safetensors" for path in files)


@pytest.mark.slow
def test_other_commands_log_only_on_request(command, cli, train, demo, tmp_path):
    adapt = ["adapt", demo.folder / "pool.jsonl", "--model", train(), "--out=t"]
    evaluate = ["evaluate", "t", "--data", demo.folder / "test.jsonl"]
    simulate = ["simulate", *adapt[1:4], "--test", evaluate[-1], "--words=20", "--no-tuning"]
    for arguments, keys in (
        (adapt, {"adapt/per_type"}),
        (evaluate, {"test/f1", "test/per_type"}),
        (simulate, {"f1/bald", "f1/random", "simulate/points"}),
    ):
        assert "wandb" not in cli(*arguments).err
        command(*arguments, "--wandb")
        assert keys <= logged(max(tmp_path.glob("wandb/offline-run-*")))[1]


def test_a_login_whose_server_refuses_goes_offline(command, demo, tmp_path):
    requests = []

    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.path)
            self.send_error(401)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        login = {
            "WANDB_API_KEY": "0" * 40,
            "WANDB_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        }
        messages = command("train", demo.recipe, *SHORT, "--out=model", **login)
        server.shutdown()
    assert "/graphql" in requests, "with a login, it tries to log online"
    assert "wandb sync" in messages
    assert "train/loss" in logged(next(tmp_path.glob("wandb/offline-run-*")))[1]


@pytest.mark.parametrize("broken", ["wandb.init", "wandb.Run.log", "wandb.Run.finish"])
def test_a_failure_of_wandb_loses_no_run(demo, tmp_path, monkeypatch, caplog, broken):
    import wandb

    def fail(*arguments, **options):
        raise RuntimeError("the service is gone")

    with monkeypatch.context() as patch:
        patch.setattr(broken, fail)
        metal.train(demo.recipe, [*SHORT, "wandb.mode=offline"], out=tmp_path / "model")
    wandb.teardown()
    assert "the service is gone" in caplog.text
    assert metal.load(tmp_path / "model").history.step == 20


def test_a_comparison_and_its_trainings_are_one_group(command, demo, train, tmp_path):
    write_episodes(Sampler(labelled_sentences(demo.pool), 2, 1).episodes(2), tmp_path / "e.jsonl")
    command("compare", train(), demo.recipe, "train.steps=1", "--episodes=e.jsonl")
    runs = list(tmp_path.glob("wandb/offline-run-*"))
    (one, first), (other, second) = map(logged, runs)
    assert one["group"] == other["group"]
    assert {"train/loss", "compare/table"} <= first | second
    [table] = tmp_path.glob("wandb/offline-run-*/files/media/table/compare/*.json")
    names = [row[0] for row in json.loads(table.read_text("utf-8"))["data"]]
    assert names == [train().name, "recipe.yaml train.steps=1"]
