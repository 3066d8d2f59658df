"""Everything that a training run can be told, as typed settings."""

from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from composight.errors import ConfigError

MethodName = Literal["default", "graph", "compcos", "cge", "co-cge"]
Structure = Literal["sparse-random", "vanilla-random", "link", "embedding", "none"]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Width = Annotated[int, Field(ge=1, le=16384)]


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class WordSettings(_Settings):
    """Where the vectors of attribute and object names come from."""

    source: Literal["text-encoder", "file", "one-hot"] = "text-encoder"
    path: Path | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.source == "file") != (self.path is not None):
            raise ValueError("`source: file` and `path` go together")
        return self


class GraphSettings(_Settings):
    """The two-pathway model's network."""

    structure: Structure = "sparse-random"
    layers: Annotated[int, Field(ge=1, le=4)] = 2
    width: Width = 256
    composer: bool = True
    sparsity: Weight = 1e-3
    kernel_width: Positive = 1.0
    kernel_threshold: Annotated[float, Field(ge=0, lt=1)] = 0.9


class LossSettings(_Settings):
    """The two-pathway model's loss: fusion + beta * balance + gamma * decoding."""

    fusion: Literal["contrastive", "l1", "l2"] = "contrastive"
    balance: Literal["min", "max", "difference"] = "min"
    decoding: Literal["l2", "l1", "huber", "msle"] = "l2"
    tau: Positive = 20.0
    beta: Weight = 0.5
    gamma: Weight = 0.1


class EmbeddingSettings(_Settings):
    """The networks of CompCos, CGE and Co-CGE."""

    width: Width = 256
    graph_width: Width = 256
    scale: Positive = 20.0


class OpenWorldSettings(_Settings):
    """How CompCos and Co-CGE train against compositions that have no images."""

    enabled: bool = True
    margin: Weight = 0.4
    warm_up: Count = 15
    sample: Annotated[int, Field(ge=0)] = 512


class TrainingConfig(_Settings):
    """None means the default feature recipe or, for `learning_rate`, the method's own."""

    method: MethodName = "default"
    backbone: str | None = None
    profile: str | None = None
    size: Count | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    epochs: Count = 30
    batch_size: Count = 256
    learning_rate: Positive | None = None
    weight_decay: Weight = 0.0
    standardise: bool = True
    feature_dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    words: WordSettings = WordSettings()
    graph: GraphSettings = GraphSettings()
    loss: LossSettings = LossSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    open_world: OpenWorldSettings = OpenWorldSettings()

    def updated(self, **changes: Any) -> "TrainingConfig":
        """A checked copy with every change that is not None."""
        given = {name: value for name, value in changes.items() if value is not None}
        return _validated(self.model_dump() | given, "The training settings")


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where YAML would silently drop all but the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        names = [key.value for key, _ in node.value]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise yaml.YAMLError(f"{repeated[0]!r} is given twice; keep one.")
        return mapping


def read_config(path: Path | str) -> TrainingConfig:
    """Read a YAML file. A relative `words.path` starts at the file's folder."""
    path = Path(path)
    try:
        settings = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise ConfigError(f"Cannot read the config file {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise ConfigError(f"The config file {path} is not valid YAML: {error}") from error
    config = _validated({} if settings is None else settings, f"The settings in {path}")
    if config.words.path is None:
        return config
    vectors = path.parent / config.words.path.expanduser()
    return config.updated(words=WordSettings(source="file", path=vectors))


def _validated(settings: object, subject: str) -> TrainingConfig:
    if not isinstance(settings, dict):
        raise ConfigError(f"{subject} must be `name: value` lines, such as `method: graph`.")
    try:
        return TrainingConfig.model_validate(settings)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            + f" (got {fault['input']!r})"
            for fault in error.errors()
        ]
        raise ConfigError(f"{subject} cannot be used. {'; '.join(faults)}.") from error
