import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A fraction of the demo's recipe: real MiniLM features, a few seconds of training.
QUICK = ["train.steps=120", "network.width=48", "wandb.mode=disabled"]


def pytest_addoption(parser):
    parser.addoption("--learner", help="MODULE:CLASS, to run the contract test on it alone")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Nothing that a test does reaches the user's caches, wandb account or any tracker."""
    home = tmp_path_factory.mktemp("environment")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WANDB_")]:
            patch.delenv(name)
        for name in ("METAL_CACHE", "HF_DATASETS_CACHE", "NETRC", "WANDB_DIR"):
            patch.setenv(name, str(home / name))
        for name in ("WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
            patch.setenv(name, str(home / name))
        patch.delenv("METAL_CACHE_GB", raising=False)
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")
        yield


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("METAL_DATA"):
        pytest.skip("METAL_DATA does not name the folder of public corpora")
    return Path(os.environ["METAL_DATA"]).resolve()


@pytest.fixture(scope="session")
def beside_data(data_folder):
    def folder(name):
        if not (data_folder.parent / name).is_dir():
            pytest.skip(f"there is no folder of samples named {name} beside METAL_DATA")
        return data_folder.parent / name

    return folder


@pytest.fixture
def parse(tmp_path):
    """Writes a file and reads it back."""
    from episodes import read

    def records(name, content, encode="utf-8", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encode))
        return read(path, **options)

    return records


@pytest.fixture(scope="session")
def demo():
    import metal
    from metal.demo import FOLDER, TYPES

    return SimpleNamespace(
        folder=FOLDER,
        recipe=FOLDER / "recipe.yaml",
        types=TYPES,
        pool=metal.read(FOLDER / "pool.jsonl"),
        test=metal.read(FOLDER / "test.jsonl"),
    )


@pytest.fixture(scope="session")
def train(demo, tmp_path_factory):
    """Trains once for each set of overrides, and returns the model's folder."""
    import metal

    folders = {}

    def trained(*overrides):
        if overrides not in folders:
            folders[overrides] = tmp_path_factory.mktemp("model")
            metal.train(demo.recipe, [*QUICK, *overrides], out=folders[overrides])
        return folders[overrides]

    return trained


@pytest.fixture(scope="session")
def model(train):
    import metal

    return metal.load(train())


@pytest.fixture(scope="session")
def tagger(model, demo):
    return model.adapt(demo.pool[:16], demo.types)


@pytest.fixture(scope="session")
def tagger_folder(tagger, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    tagger.save(folder)
    return folder


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `metal` in this process, in an empty folder."""
    from metal.cli import run

    monkeypatch.chdir(tmp_path)

    def command(*arguments, status=0):
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert code == status, err
        return SimpleNamespace(out=out, err=err)

    return command


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "install Chromium, as `make test` does where it can"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Each is another person's. None may fail, or reach beyond this machine."""
    pages, faults = [], []

    def opened(**options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", faults.append)
        page.on("request", lambda one: "//127.0.0.1:" in one.url or faults.append(one.url))
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
