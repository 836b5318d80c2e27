"""Folders of earlier formats, as the present one would hold them.

Format 1 has no checksum, and names an encoder from a folder by its path. Its networks read words a
sentence at a time, and have neither a span scorer nor an embedding of gaps.
"""

from typing import Any

_OVERLAPS = ("same", "holds", "within", "crosses")


def migrate(facts: dict[str, Any], settings: dict[str, Any]) -> None:
    """Update the content of metal.json and of config.yaml, in memory."""
    if facts["format"] > 1:
        return
    settings["text"] = {"units": "words", "window": 0, "margin": 0, "repeats": False}
    for section in filter(None, (settings, settings.get("events"))):
        section["network"] |= {"span_width": 0, "spacing": False}
    if facts["kind"] == "model":
        return
    events, shown = facts.get("events"), [name for name, count in facts["types"].items() if count]
    facts |= events["triggers"] if events else {"shown": shown, "companions": []}
    for task in (facts, *(events["roles"].values() if events else ())):
        overlaps = [[*pair, how] for pair in task["companions"] for how in _OVERLAPS]
        task |= {"overlaps": overlaps, "weights": [], "thresholds": {}}
