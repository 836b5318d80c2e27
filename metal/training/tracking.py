"""Runs logged to Weights & Biases: numbers and settings, never text or weights."""

import logging
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from episodes.scoring.spans import Scores
from metal.config import Config, WandbConfig
from metal.storage.local_paths import shareable_config

log = logging.getLogger(__name__)

# Whatever wandb would gather by itself stays here: the console may show a user's sentences.
_PRIVATE: dict[str, Any] = {
    "console": "off",
    "save_code": False,
    "disable_code": True,
    "disable_git": True,
    "x_disable_meta": True,
    "x_disable_stats": True,  # each sample of system metrics carries the host name
    "host": "-",  # an empty one would be filled in with this machine's name
    "x_save_requirements": False,
}


class Tracker:
    """A wandb run that cannot fail: after any trouble it says so once, and goes quiet."""

    def __init__(self) -> None:
        self._run: Any = None
        self._failed = False

    @property
    def run_id(self) -> str | None:
        return self._run.id if self._run else None

    def log(self, values: Mapping[str, Any], step: int | None = None) -> None:
        if self._run and not self._failed:
            with self._guarded():
                self._run.log(dict(values), step=step)

    def log_table(
        self,
        name: str,
        columns: Sequence[str],
        rows: Iterable[Sequence[Any]],
        step: int | None = None,
    ) -> None:
        if self._run:
            import wandb

            with self._guarded():
                self.log({name: wandb.Table(columns=list(columns), data=[*map(list, rows)])}, step)

    def log_scores(self, prefix: str, scores: Scores, step: int | None = None) -> None:
        pooled = scores.pooled.to_json()
        values = {**pooled, "episode_mean_f1": scores.episode_mean_f1}
        self.log({f"{prefix}/{name}": value for name, value in values.items()}, step)
        rows = ((name, *counts.to_json().values()) for name, counts in scores.per_type.items())
        self.log_table(f"{prefix}/per_type", ("type", *pooled), rows, step)

    def _start(self, settings: WandbConfig, run_id: str | None, **details: Any) -> None:
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        os.environ.setdefault("WANDB_SILENT", "true")
        import wandb

        def init(mode: Any, **more: Any) -> Any:
            return wandb.init(
                project=settings.project or os.environ.get("WANDB_PROJECT", "metal"),
                entity=settings.entity,
                name=settings.name,
                group=settings.group,
                mode=mode,
                reinit="create_new",
                settings=wandb.Settings(**_PRIVATE, init_timeout=30, finish_timeout=60),
                **details,
                **more,
            )

        if settings.mode == "auto":
            try:
                # False when wandb's own settings say offline, as well as with no key.
                if wandb.login(prompt=False, verify=False):
                    self._run = init(
                        "online", **({"id": run_id, "resume": "allow"} if run_id else {})
                    )
                    log.info("Logging to wandb: %s", self._run.url)
                    return
            except Exception as error:
                log.warning("Cannot log to wandb online (%s)", _first_line(error))
        self._run = init("offline")
        folder = shlex.quote(os.path.relpath(Path(self._run.dir).parent))
        log.info("Logging to wandb offline; to upload the run: wandb sync %s", folder)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._failed = True
            log.warning("Going on without wandb, which failed: %s", _first_line(error))


@contextmanager
def tracking(
    job: str, config: Config, settings: WandbConfig, run_id: str | None = None
) -> Iterator[Tracker]:
    """Online if the user is logged in, otherwise offline. `run_id` resumes an online run."""
    tracker = Tracker()
    if "disabled" not in (settings.mode, os.environ.get("WANDB_MODE")):
        with tracker._guarded():
            logged = shareable_config(config).model_dump(mode="json")
            tracker._start(settings, run_id, job_type=job, config=logged)
    exit_code = 1
    try:
        yield tracker
        exit_code = 0
    finally:
        if tracker._run:
            with tracker._guarded():
                tracker._run.finish(exit_code)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
