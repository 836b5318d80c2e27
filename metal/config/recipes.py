"""Configs from YAML files or bundled names, with KEY=VALUE overrides."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import reduce
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from episodes.errors import InputError, suggestion
from episodes.files import StrPath
from episodes.parsing import parse_yaml, read_yaml
from metal.config import Config

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the recipes inside the package; a checkout has them beside it.
_BUNDLED = (_PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent) / "configs"


def load_config(
    recipe: StrPath | Config | Mapping[str, Any], overrides: Iterable[str] = ()
) -> Config:
    """`recipe` is a YAML file, the name of a bundled one, or the settings themselves."""
    if isinstance(recipe, Config):
        # A run that starts from a model takes from it the keys that were never given.
        settings = recipe.model_dump(mode="json", exclude_unset=bool(recipe.train.start))
    else:
        settings = (
            deepcopy(dict(recipe)) if isinstance(recipe, Mapping) else _read(_find(recipe), ())
        )
    for override in overrides:
        _apply(settings, override)
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0])) from None


def _find(recipe: StrPath, beside: Path = Path()) -> Path:
    bundled = {path.stem: path for path in sorted(_BUNDLED.glob("*.yaml"))}
    if (beside / recipe).is_file():
        return beside / recipe
    if (name := str(recipe).removeprefix("configs/").removesuffix(".yaml")) in bundled:
        return bundled[name]
    raise InputError(
        f"no config file or bundled recipe {str(recipe)!r}; {suggestion(name, bundled)}"
    )


def _read(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in children:
        raise InputError(f"{path} extends itself")
    settings = read_yaml(path) or {}
    if not isinstance(settings, dict):
        raise InputError(f"{path}: expected keys and values, as in configs/few-nerd.yaml")
    _anchor_corpora(settings.get("data"), path.parent)
    parents = [_find(str(name), path.parent) for name in _listed(settings.pop("extends", []))]
    inherited = (_read(parent, (*children, path.resolve())) for parent in parents)
    return reduce(merged, (*inherited, settings))


def _anchor_corpora(data: Any, folder: Path) -> None:
    """A corpus that lies beside its config is found from any working folder."""

    def anchored(given: Any) -> Any:
        if isinstance(given, list):
            return list(map(anchored, given))
        corpus = {"path": given} if isinstance(given, str) else given
        for key in ("path", "ontology", "taxonomy"):
            if isinstance(corpus, dict) and (folder / str(corpus.get(key))).exists():
                corpus[key] = str(folder / corpus[key])
        return corpus

    for role in ("train", "train+", "dev", "dev+", "folds"):
        if isinstance(data, dict) and data.get(role):
            data[role] = anchored(_listed(data[role]))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        if (name := str(key).removesuffix("+")) != key and name in base:
            result[name] = _listed(base[name]) + _listed(value)
        elif isinstance(base.get(key), dict) and isinstance(value, dict):
            result[key] = merged(base[key], value)
        else:
            result[key] = value
    return result


def _apply(settings: dict[str, Any], override: str) -> None:
    key, equals, text = override.partition("=")
    if not equals or not key:
        raise InputError(f"expected KEY=VALUE, such as train.steps=500, not {override!r}")
    *parents, last = key.strip().split(".")
    node: Any = settings
    try:
        value = parse_yaml(text)
    except yaml.YAMLError:
        raise InputError(f"the value in {override!r} is not valid YAML") from None
    try:
        for part in parents:
            node = node[int(part)] if isinstance(node, list) else node.setdefault(part, {})
        node[int(last) if isinstance(node, list) else last] = value
    except ValueError, IndexError, TypeError, AttributeError:
        raise InputError(
            f"cannot set {key}: {'.'.join(parents)} has no part of that name"
        ) from None


def _explain(error: Mapping[str, Any]) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        cause = error["msg"].removeprefix("Value error, ")
        given = "" if isinstance(error["input"], dict) else f" (it is {error['input']!r})"
        return f"config key {key}: {cause}{given}" if key else f"config: {cause}"
    *parents, name = map(str, error["loc"])
    prefix = "".join(f"{part}." for part in parents if not part.isdecimal())
    keys = list(_keys(Config))
    # The right name in the wrong section is as likely a slip as a misspelling.
    elsewhere = [known for known in keys if known.endswith(f".{name}")]
    if elsewhere:
        return f"unknown config key {key}; did you mean {' or '.join(elsewhere)}?"
    siblings = [known.removeprefix(prefix) for known in keys if known.startswith(prefix)]
    return f"unknown config key {key}; {suggestion(name, [s for s in siblings if '.' not in s])}"


def _keys(annotation: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + (field.alias or name)
            yield from _keys(field.annotation, f"{prefix}{name}.")
    for inner in get_args(annotation):
        yield from _keys(inner, prefix)
