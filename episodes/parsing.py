"""JSON and YAML, refused at once where they nest or expand past the limits."""

import json
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

import yaml

from episodes import limits
from episodes.errors import InputError
from episodes.files import StrPath
from episodes.sources import Source

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_NO_BRACKET = re.compile(r"[^\[\]{}]+")
_CONTROL = re.compile("[\x7f-\x9f]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}


def depth_after(text: str, depth: int = 0) -> int:
    """Return the nesting depth at the end of some lines of JSON, given that at their start."""
    brackets = _NO_BRACKET.sub("", _STRING.sub("", text))
    for reached in accumulate(map(_STEPS.__getitem__, brackets), initial=depth):
        if reached > limits.DEPTH:
            raise _too_deep()
    return reached


def parse_json(text: str, **options: Any) -> Any:
    if text.count("[") + text.count("{") > limits.DEPTH:
        depth_after(text)
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.rstrip() else ""
        raise InputError(f"not valid JSON: {error.msg} ({line}column {error.colno})") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def to_json(value: Any) -> str:
    """Return readable JSON in which all control characters are escaped, not only those below 32."""
    return _CONTROL.sub(lambda one: f"\\u{ord(one[0]):04x}", _ENCODER.encode(value))


def parse_yaml(text: str, loader: type = yaml.SafeLoader) -> Any:
    """Faults of syntax are raised as `yaml.YAMLError`, which knows their place."""
    values, unfinished, anchored = 0, [], {}
    for event in yaml.parse(text):
        if isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event.anchor, values))
            anchored[event.anchor] = limits.YAML_VALUES  # an alias within it would never end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unfinished.pop()
            anchored[anchor] = values - before
        values += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(unfinished) > limits.DEPTH:
            raise _too_deep()
        if values > limits.YAML_VALUES:
            raise InputError(f"over the limit of {limits.YAML_VALUES:,} values, aliases included")
    return yaml.load(text, loader)


def read_yaml(path: StrPath, loader: type = yaml.SafeLoader) -> object:
    file = Source(Path(path))
    with file.located():
        try:
            return parse_yaml(file.text(), loader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            file.line = mark.line + 1 if mark else 0
            raise InputError(f"not valid YAML: {getattr(error, 'problem', error)}") from None
        except RecursionError:  # a chain of aliases nests more deeply than its text does
            raise _too_deep() from None


def _too_deep() -> InputError:
    return InputError(f"nested more deeply than the limit of {limits.DEPTH} levels")
