"""Two real workers on this machine, under torchrun and on Ray."""

import os
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

import metal

ONE_THREAD = {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="Ray has no build for this Python")


def test_two_ranks_train_as_one_process_and_log_one_run(demo, tmp_path):
    settings = ["train.steps=8", "network.width=32", "train.learning_rate=0.0005"]
    settings += ["words={layers: [0, 2], top_layers: 1}", "network.rank=4"]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    line = [*launcher, *local, "-m", "metal", "train", demo.recipe, *settings, "wandb.mode=offline"]
    environment = {**os.environ, **ONE_THREAD, "WANDB_DIR": str(tmp_path)}
    out = subprocess.check_output(
        [*line, "--device=cpu", "--out", tmp_path / "two"], env=environment
    )
    assert out.count(b"Saved") == len(list(tmp_path.glob("wandb/offline-run-*"))) == 1

    alone = [*settings, "wandb.mode=disabled", "train.per_step=2"]
    one = metal.train(demo.recipe, alone, out=tmp_path / "one", device="cpu")
    two = metal.load(tmp_path / "two", "cpu")
    torch.testing.assert_close(
        two.learner.state_dict(), one.learner.state_dict(), atol=2e-4, rtol=0
    )


def on_ray(*arguments):
    line = [sys.executable, "-m", "metal", *arguments, "--ray=local", "--device=cpu"]
    return subprocess.Popen(list(map(str, line)), start_new_session=True)


def descendants(process):
    children = [
        pid
        for task in Path(f"/proc/{process}/task").iterdir()
        for pid in (task / "children").read_text().split()
    ]
    return [pid for child in children for pid in (int(child), *descendants(child))]


def writer_in(folder, process):
    """Among the processes that this test started."""
    for pid in descendants(process):
        if any(one.readlink().parent == folder for one in Path(f"/proc/{pid}/fd").iterdir()):
            return pid
    return None


@needs_ray
def test_a_killed_worker_loses_and_repeats_no_record(tagger_folder, demo, tmp_path):
    source, out = tmp_path / "in", tmp_path / "out"
    for name in ("a.jsonl", "b.jsonl", "more/c.jsonl"):
        metal.write(demo.pool * 3, source / name)
    process, victim = on_ray("tag", tagger_folder, source, "--threshold=0.9", "--out", out), None
    while victim is None and process.poll() is None:
        try:
            victim = writer_in(out, process.pid)
        except OSError:  # a process ended while it was being looked at
            continue
        time.sleep(0.02)
    os.kill(victim, signal.SIGKILL)
    assert process.wait(300) == 0
    expected = metal.load(tagger_folder, "cpu").with_thresholds(0.9).tag(metal.stream(source))
    files = sorted(path for path in out.rglob("*") if path.is_file())
    assert [record for path in files for record in metal.read(path)] == expected


@needs_ray
@pytest.mark.slow
def test_choosing_on_ray_matches_one_process(train, demo, tmp_path):
    texts = [f"In room {at}, {demo.pool[at % 40].text}" for at in range(360)]
    for name, part in {"a": texts[:180], "b": texts[170:], "empty": []}.items():
        metal.write(map(metal.Record, part), tmp_path / f"pool/{name}.jsonl")
    given = (tmp_path / "pool", "--model", train(), "--types=drug,dose")
    assert on_ray("select", *given, "--out", tmp_path / "picks.jsonl").wait(300) == 0
    alone = metal.load(train(), "cpu").select(metal.stream(tmp_path / "pool"), "drug,dose")
    assert metal.read(tmp_path / "picks.jsonl") == alone
