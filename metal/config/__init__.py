"""What a training recipe can say. `docs/training.md` explains each key."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from episodes.text.sentences import Sentence
from episodes.text.windows import Cutting
from metal.config.data import DataConfig
from metal.config.section import Section, Several, Share

LEARNERS = (
    "prototypical",
    "maml",
    "meta-tuning",
    "word-prototypes",
    "nnshot",
    "structshot",
    "fine-tune",
    "supervised",
)
Part = Literal["encoder", "characters", "context", "decoder", "metric", "head"]


class TextConfig(Section):
    units: Literal["runs", "words"] = "runs"
    window: NonNegativeInt = 96
    margin: NonNegativeInt = 8
    repeats: bool = True

    @property
    def cutting(self) -> Cutting:
        return Cutting(self.units, self.window, self.margin)


class WordsConfig(Section):
    kind: Literal["pretrained", "static", "distilled"] = "pretrained"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None
    layers: Several[NonNegativeInt] = Field(default=(0, 3, 6), min_length=1)
    case: Literal["kept", "letters", "ignored"] = "kept"
    file: str | None = None
    fine_tune: bool = False
    top_layers: NonNegativeInt = 0

    @model_validator(mode="after")
    def _top_layers_follow_the_last(self) -> Self:
        if self.top_layers and (self.kind != "pretrained" or self.fine_tune):
            raise ValueError("top_layers need kind=pretrained, and the layers below them frozen")
        if self.top_layers and self.layers[-1] < max(self.layers):
            raise ValueError("top_layers go on from the last of `layers`, so put the highest last")
        return self

    @model_validator(mode="after")
    def _file_is_static(self) -> Self:
        if self.file and self.kind != "static":
            raise ValueError("a file holds static vectors, so set words.kind=static")
        return self


class NetworkConfig(Section):
    characters: Literal["cnn", "lstm"] = "cnn"
    context: Literal["cnn", "lstm"] = "cnn"
    decoder: Literal["lstm", "crf"] = "lstm"
    without: Several[Literal["characters", "decoder", "ridge", "names"]] = ()
    character_width: Annotated[int, Field(ge=2)] = 48
    width: Annotated[int, Field(ge=2)] = 192
    layers: NonNegativeInt = 2
    decoder_width: PositiveInt = 48
    metric_width: PositiveInt = 128
    span_width: NonNegativeInt = 8
    sentence_mean: bool = False
    spacing: bool = True
    focus_width: NonNegativeInt = 0
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.3
    word_dropout: Share = 0
    threshold: Annotated[float, Field(ge=0.01, lt=1)] = 0.3
    names_threshold: Annotated[float, Field(ge=0.01, lt=1)] | None = None
    rank: PositiveInt = 64
    _top_shape: tuple[int, int] = (0, 0)

    @property
    def top_shape(self) -> tuple[int, int]:
        """The number and the width of the encoder's layers that belong to the network."""
        return self._top_shape

    def above(self, words: WordsConfig, vector_width: int) -> Self:
        """Return it as the network that reads these word vectors."""
        if not words.top_layers:
            return self
        placed = self.model_copy()
        placed._top_shape = (words.top_layers, vector_width // len(words.layers))
        return placed


class LearnerConfig(Section):
    name: str = "prototypical"
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)
    engine: Literal["builtin", "learn2learn", "learn2learn-meta-sgd"] = "builtin"
    order: Annotated[int, Field(ge=1, le=2)] = 1
    steps: NonNegativeInt = 3
    rate: PositiveFloat = 0.02
    adapt: Several[Part] = Field(default=("decoder", "head"), min_length=1)
    warm_up: Annotated[float, Field(ge=0, lt=1)] = 0
    temperature: PositiveFloat = 0.32

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if ":" not in name and name not in LEARNERS:
            raise ValueError(f"should be {', '.join(map(repr, LEARNERS))} or MODULE:CLASS")
        return name

    @property
    def is_episodic(self) -> bool:
        return self.name not in ("fine-tune", "supervised")

    @model_validator(mode="after")
    def _engine_needs_maml(self) -> Self:
        if self.name != "maml" and self.engine != "builtin":
            raise ValueError(f"the engine {self.engine} runs MAML, so set learner.name=maml")
        return self


class TuningConfig(Section):
    steps: NonNegativeInt = 600
    least_steps: PositiveInt = 2
    pace: NonNegativeFloat = 0.1
    epochs: NonNegativeFloat = 0
    rate: PositiveFloat = 0.001
    encoder_rate: NonNegativeFloat = 0.001
    least_mentions: PositiveInt = 10


class EpisodesConfig(Section):
    ways: Several[PositiveInt] = Field(default=(3, 5, 8), min_length=1)
    shots: Several[PositiveInt] = Field(default=(1, 1, 2, 5), min_length=1)
    sentences: Several[NonNegativeInt] = ()
    queries: PositiveInt = 2
    open: Share = 0.5
    missing: Share = 0.1
    nameless: Share = 0
    names_alone: NonNegativeFloat = 0


class DevConfig(Section):
    ways: PositiveInt = 5
    shots: Several[PositiveInt] = Field(default=(1, 5), min_length=1)
    open: bool = False
    episodes: PositiveInt = 100
    every: PositiveInt = 250


class TrainConfig(Section):
    start: str | None = None
    steps: PositiveInt = 1000
    per_step: PositiveInt = 1
    epochs: PositiveInt = 20
    batch_words: PositiveInt = 800
    learning_rate: PositiveFloat = 0.002
    head_learning_rate: PositiveFloat = 0.01
    encoder_learning_rate: PositiveFloat = 0.00003
    weight_decay: NonNegativeFloat = 0.01
    checkpoint_every: PositiveInt = 100
    precision: Literal["float32", "bfloat16"] = "float32"


class ArgumentNetworkConfig(NetworkConfig):
    layers: NonNegativeInt = 4
    focus_width: PositiveInt = 64


class EventsConfig(Section):
    network: ArgumentNetworkConfig = ArgumentNetworkConfig()
    argument_steps: PositiveInt = 1200
    least_arguments: PositiveInt = 40
    matcher_steps: PositiveInt = 200
    matcher_width: PositiveInt = 48
    structure: bool = True
    type_share: Share = 0.05
    role_share: Share = 1
    matcher_weight: Share = Field(default=0.5, alias="trust")
    matches_roles: bool = True
    tagger_weight: NonNegativeFloat = 0
    null_bias: float = Field(default=3, alias="scepticism")
    unshown_threshold: Share = 0.5


class WandbConfig(Section):
    mode: Literal["auto", "offline", "disabled"] = "auto"
    project: str | None = None
    entity: str | None = None
    name: str | None = None
    group: str | None = None


class Config(Section):
    seed: int = 0
    data: DataConfig = DataConfig()
    text: TextConfig = TextConfig()
    words: WordsConfig = WordsConfig()
    network: NetworkConfig = NetworkConfig()
    learner: LearnerConfig = LearnerConfig()
    tuning: TuningConfig = TuningConfig()
    episodes: EpisodesConfig = EpisodesConfig()
    dev: DevConfig = DevConfig()
    train: TrainConfig = TrainConfig()
    events: EventsConfig | None = None
    wandb: WandbConfig = WandbConfig()

    def fitting(self, examples: Iterable[Sentence]) -> Self:
        """Return the config of a tagger, whose windows overlap enough for these examples' spans."""
        text = self.text.model_copy(update=vars(self.text.cutting.fitting(examples)))
        return self.model_copy(update={"text": text})

    @model_validator(mode="after")
    def _events_need_episodes(self) -> Self:
        is_few_shot = self.learner.is_episodic and not self.words.fine_tune
        if self.events and not (is_few_shot or self.learner.name == "supervised"):
            raise ValueError("events need a learner that trains on episodes, and frozen words")
        return self

    @model_validator(mode="after")
    def _crf_needs_fixed_types(self) -> Self:
        if self.network.decoder == "crf" and self.learner.is_episodic:
            raise ValueError("a CRF has weights for each type, so set learner.name=supervised")
        return self
