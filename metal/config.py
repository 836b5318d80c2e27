"""What a training recipe can say. `docs/training.md` explains each key."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Item = TypeVar("Item")
Several = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
"""A list, or one value that stands for a list of one."""
Share = Annotated[float, Field(ge=0, le=1)]
Part = Literal["characters", "context", "decoder", "metric", "head"]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class WordsConfig(Section):
    kind: Literal["pretrained", "static"] = "pretrained"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None
    layers: Several[NonNegativeInt] = Field(default=(0, 3, 6), min_length=1)
    lowercase: bool = False


class NetworkConfig(Section):
    character_width: PositiveInt = 48
    width: PositiveInt = 192
    layers: PositiveInt = 2
    decoder_width: PositiveInt = 48
    metric_width: PositiveInt = 128
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.3
    threshold: Annotated[float, Field(ge=0.01, lt=1)] = 0.3


class LearnerConfig(Section):
    name: Literal["prototypical", "maml"] = "prototypical"
    engine: Literal["builtin", "learn2learn", "learn2learn-meta-sgd"] = "builtin"
    order: Annotated[int, Field(ge=1, le=2)] = 1
    steps: NonNegativeInt = 3
    rate: PositiveFloat = 0.02
    adapt: Several[Part] = Field(default=("decoder", "head"), min_length=1)
    warm_up: Annotated[float, Field(ge=0, lt=1)] = 0

    @model_validator(mode="after")
    def _engine_needs_maml(self) -> Self:
        if self.name != "maml" and self.engine != "builtin":
            raise ValueError(f"the engine {self.engine} runs MAML, so set learner.name=maml")
        return self


class Source(Section):
    """Where the public copy of a corpus is."""

    hub: str | None = None
    subset: str | None = None
    split: str | None = None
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
    types: Several[str] | None = None
    max_sentences: PositiveInt | None = None
    weight: PositiveFloat = 1
    unlabelled_names: Share = 1

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value


class DataConfig(Section):
    train: Several[CorpusConfig] = ()
    dev: Several[CorpusConfig] = ()
    new_types: Several[str] = ()


class EpisodesConfig(Section):
    ways: Several[PositiveInt] = Field(default=(3, 5, 8), min_length=1)
    shots: Several[PositiveInt] = Field(default=(1, 1, 2, 5), min_length=1)
    queries: PositiveInt = 2
    open: Share = 0.5
    missing: Share = 0.1


class DevConfig(Section):
    ways: PositiveInt = 5
    shots: Several[PositiveInt] = Field(default=(1, 5), min_length=1)
    open: bool = False
    episodes: PositiveInt = 100
    every: PositiveInt = 250


class TrainConfig(Section):
    steps: PositiveInt = 1000
    learning_rate: PositiveFloat = 0.002
    head_learning_rate: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 0.01
    checkpoint_every: PositiveInt = 100
    precision: Literal["float32", "bfloat16"] = "float32"


class WandbConfig(Section):
    mode: Literal["auto", "offline", "disabled"] = "auto"
    project: str | None = None
    entity: str | None = None
    name: str | None = None


class Config(Section):
    seed: int = 0
    data: DataConfig = DataConfig()
    words: WordsConfig = WordsConfig()
    network: NetworkConfig = NetworkConfig()
    learner: LearnerConfig = LearnerConfig()
    episodes: EpisodesConfig = EpisodesConfig()
    dev: DevConfig = DevConfig()
    train: TrainConfig = TrainConfig()
    wandb: WandbConfig = WandbConfig()
