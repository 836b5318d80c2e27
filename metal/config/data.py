"""The `data` section of a config: corpora, and how their types are split."""

from typing import Any, Self

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from metal.config.section import Section, Several, Share


class Source(Section):
    """Where the public copy of a corpus is."""

    hub: str | None = None
    subset: str | None = None
    split: str | None = None
    revision: str | None = None
    tag_column: str | None = None
    url: str | None = None
    sha256: str | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if bool(self.hub) == bool(self.url) or bool(self.url) != bool(self.sha256):
            raise ValueError("a source needs either hub, or url and sha256")
        return self


class CorpusConfig(Section):
    path: str
    source: Source | None = None
    credit: str | None = None
    format: str | None = None
    scheme: str | None = None
    encoding: str | None = None
    text_column: str | None = None
    tag_column: str | None = None
    split: str | None = None
    subset: str | None = None
    revision: str | None = None
    offsets: str | None = None
    reviewed: bool = False
    types: Several[str] | None = None
    ontology: str | None = None
    max_sentences: PositiveInt | None = None
    weight: PositiveFloat = 1
    lowercase: bool = False
    long_spans: bool = False
    noun_phrases: bool = False
    taxonomy: str | None = None
    group_by: str | None = None
    unlabelled_names: Share = 1
    partly_labelled: bool = False
    entities: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value


class DataConfig(Section):
    train: Several[CorpusConfig] = ()
    dev: Several[CorpusConfig] = ()
    new_types: Several[str] = ()
    leave_out: Several[str] = ()
    folds: tuple[Several[CorpusConfig], ...] = ()
    fold: PositiveInt = 1
    documents: Share = 0
    parents: dict[str, Several[str]] = Field(default_factory=dict)
    names: dict[str, dict[str, Several[str]]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.folds and not max(self.fold, 3) <= len(self.folds):
            raise ValueError(f"needs three folds or more, and a fold from 1 to {len(self.folds)}")
        return self

    @model_validator(mode="after")
    def _left_out_exists(self) -> Self:
        for start in self.leave_out:
            if not any(corpus.path.startswith(start) for corpus in self.train):
                raise ValueError(f"leave_out has {start!r}, but no training path starts so")
        return self

    @property
    def corpora(self) -> tuple[tuple[CorpusConfig, ...], tuple[CorpusConfig, ...]]:
        """Those to train on and those to tune on. The fold after the held-out one is for tuning."""
        dev, *train = (*self.folds[self.fold :], *self.folds[: self.fold - 1]) or [()]
        seen = (*self.train, *(corpus for fold in train for corpus in fold))
        kept = tuple(one for one in seen if not one.path.startswith(self.leave_out))
        return kept, (*self.dev, *dev)
