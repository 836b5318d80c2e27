"""A project's curve of estimated F1, and the probable mistakes that come with its last point."""

from collections.abc import Sequence
from typing import Any

from xxhash import xxh3_64_hexdigest

from episodes.text.records import Record
from metal.annotate.snapshot import Snapshot
from metal.annotate.store import Store
from metal.model import Model

_FEWEST_SENTENCES, _POINT_GROWTH = 5, 1.1


def curve(store: Store, snapshot: Snapshot) -> tuple[list[dict[str, Any]], bool]:
    """Return the points, and whether they are behind the answers."""
    if len(snapshot.by_people) < _FEWEST_SENTENCES:
        return [], False
    points = store.note("curve") or []
    return points, not points or points[-1].get("of") != _mark(snapshot)


def add_estimate(store: Store, snapshot: Snapshot, model: Model, pool: Sequence[Record]) -> None:
    """It leaves a model's labels out, since agreeing with those says little."""
    answers, size = snapshot.by_people, len(snapshot.by_people)
    found = model.estimate([one.record for one in answers], snapshot.described, pool=pool)
    points = [one for one in store.note("curve") or () if one["sentences"] < size]
    if len(points) > 1 and points[-1]["sentences"] < _POINT_GROWTH * points[-2]["sentences"]:
        points.pop()
    scores = {"f1": found.f1, "interval": found.f1_interval, "gain": found.gain}
    points.append({"sentences": size, **scores, "needy": found.needy, "of": _mark(snapshot)})
    mistakes: dict[str, str] = {}
    for one in found.probable_mistakes:
        mistakes.setdefault(answers[one.record].request, one.summary)
    store.put_note("mistakes", mistakes)
    store.put_note("curve", points)


def _mark(snapshot: Snapshot) -> str:
    own = [*snapshot.described.items(), *(one.request for one in snapshot.by_people)]
    return xxh3_64_hexdigest(ascii(own).encode())
