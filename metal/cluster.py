"""Tagging and choosing on Ray Data, a file of a folder at a time. Every node must see the folders.

A file's output appears whole or not at all, so Ray can redo a dead worker's file without harm.
"""

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.formats.options import ReadOptions
from episodes.ontology import Types
from episodes.reading import Texts, files_in, stream_within
from episodes.support import read_support
from episodes.text.records import Record, Records
from episodes.writing import write
from metal.base_tagger import BaseTagger
from metal.loading import load_tagger
from metal.model import Model
from metal.selection.budget import check_budget
from metal.selection.pools import EmptyPoolError
from metal.storage import folders

Work = Callable[[Any, str, Iterator[Record]], Any]
"""Given a model or a tagger, a file's name and its records."""


@contextmanager
def connected(address: str) -> Iterator[None]:
    """ "local" starts workers on this machine, which reach and admit nothing outside it."""
    with ExitStack() as stack:
        options: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}
        settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}
        if address == "local":
            # Ray asks the clouds' metadata services where it is, unless its home has this file.
            home = stack.enter_context(TemporaryDirectory())
            Path(home, "ray_bootstrap_config.yaml").write_text("{}")
            own = dict.fromkeys(("HOME", "USERPROFILE"), str(Path.home()))
            options |= {"include_dashboard": False, "runtime_env": {"env_vars": own}}
            settings |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # loopback alone, on any system
            settings |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token_hex()}
        stack.enter_context(_environment(settings))
        stack.callback(_ray().shutdown)
        try:
            with _environment(dict.fromkeys(own, home) if address == "local" else {}):
                _ray().init(address, **options)
        except (ConnectionError, ValueError) as error:
            raise InputError(f"cannot reach Ray at {address}: {error}") from None
        yield


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            os.environ.pop(name, None)
        os.environ.update(before)


def _ray() -> Any:
    """It reads its settings when it is first imported."""
    try:
        return import_module("ray")
    except ImportError:
        raise InputError(
            "this needs Ray, which has builds up to Python 3.14; there, run: pip install '.[ray]'"
        ) from None


def tag(
    tagger: StrPath,
    folder: StrPath,
    out: StrPath,
    *,
    device: str = "auto",
    exact: bool = False,
    thresholds: float | Mapping[str, float] | None = None,
    **reading: Any,
) -> int:
    """Write `OUT/NAME.jsonl` for each file `NAME`, and return the number of records."""
    out, source = Path(out).resolve(), Path(folder).resolve()
    if out.is_file() or out.is_relative_to(source) or source.is_relative_to(out):
        raise InputError(
            f"{out} must be a folder apart from the input, which writing could destroy"
        )
    load = partial(_load, folders.lasting(tagger), exact, thresholds)
    device = "cpu" if device == "auto" and folders.is_packed(tagger) else device
    return sum(count for count, _ in _each_file(load, partial(_tag, out), folder, device, reading))


def select(
    model: StrPath,
    folder: StrPath,
    types: Types | None = None,
    labelled: Texts = (),
    *,
    count: int | None = None,
    words: int | None = None,
    focus: str | Sequence[str] = (),
    seed: int = 0,
    device: str = "auto",
    **reading: Any,
) -> Records:
    """As `Model.select` by `bald`: the workers draw shortlists, and this process chooses."""
    check_budget(count, words)
    place, known = folders.lasting(model), read_support(labelled)
    work = partial(_shortlist, types, known, focus, seed, count, words)
    found, before = [], 0
    for records, shortlist in _each_file(partial(Model.load, place), work, folder, device, reading):
        for one in shortlist:
            found.append(
                replace(one, fields={**one.fields, "record": before + one.fields["record"]})
            )
        before += records
    chooser = Model.load(place, "cpu" if _gpus(device) else device)
    picks = chooser.select(found, types, known, count=count, words=words, focus=focus, seed=seed)
    return Records(found[pick.fields["record"]] for pick in picks)


def _load(
    folder: str, exact: bool, thresholds: float | Mapping[str, float] | None, device: str
) -> BaseTagger[Any]:
    tagger = load_tagger(folder, device, exact=exact)
    return tagger if thresholds is None else tagger.with_thresholds(thresholds)


def _tag(out: Path, tagger: BaseTagger[Any], name: str, records: Iterator[Record]) -> None:
    write(tagger.stream(records), out / f"{name}.jsonl")


def _shortlist(
    types: Types | None,
    known: list[Record],
    focus: str | Sequence[str],
    seed: int,
    count: int | None,
    words: int | None,
    model: Model,
    _: str,
    records: Iterator[Record],
) -> list[Record]:
    with suppress(EmptyPoolError):
        return model.selector(records, types, known, focus=focus, seed=seed).shortlist(count, words)
    return []


def _each_file(
    load: Callable[..., Any], work: Work, folder: StrPath, device: str, reading: dict[str, Any]
) -> list[tuple[int, Any]]:
    """The number of records and the result of the work, for each file in order."""
    options, folder = ReadOptions(**{**reading, "labels": False}), Path(folder).resolve()
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder; Ray shares out the files of one")
    load(device="cpu")  # so that a bad folder is refused here, and once
    names, gpus, ray = files_in(folder, options), _gpus(device), _ray()
    if not ray.is_initialized():
        raise InputError("call ray.init() first, or use metal.cluster.connected")
    if not (capacity := int(ray.cluster_resources().get("GPU" if gpus else "CPU", 0))):
        raise InputError(f"the Ray cluster has no device {device!r}")
    context = ray.data.DataContext.get_current()
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context.enable_progress_bars = context.print_on_execution_start = False
    rows = ray.data.from_items(
        [{"name": name} for name in names], override_num_blocks=len(names)
    ).map(
        _Worker,
        fn_constructor_args=(
            partial(load, device="cuda" if gpus else "cpu"),
            work,
            folder,
            options,
        ),
        compute=ray.data.ActorPoolStrategy(
            size=min(capacity, len(names)), max_tasks_in_flight_per_actor=1
        ),
        num_cpus=1 - gpus,
        num_gpus=gpus,
    )
    results = {}
    for row in rows.iter_rows():
        if row["error"]:
            raise InputError(row["error"])
        results[row["name"]] = row["records"], pickle.loads(row["result"])
    return [results[name] for name in names]


def _gpus(device: str) -> int:
    has_gpu = _ray().is_initialized() and "GPU" in _ray().cluster_resources()
    return int(device.startswith("cuda") or (device == "auto" and has_gpu))


class _Worker:
    def __init__(
        self, load: Callable[[], Any], work: Work, folder: Path, options: ReadOptions
    ) -> None:
        self._work, self._folder, self._options = partial(work, load()), folder, options

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        name, count, result, error = row["name"], 0, None, ""

        def counted(records: Iterable[Record]) -> Iterator[Record]:
            nonlocal count
            for record in records:
                count += 1
                yield record

        try:
            result = self._work(name, counted(stream_within(self._folder, [name], self._options)))
        except InputError as fault:
            error = str(fault)
        return {"name": name, "records": count, "result": pickle.dumps(result), "error": error}
