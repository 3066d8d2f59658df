"""The model in use, the others at hand, and the state of the server."""

from datetime import datetime
from typing import Literal

from composight_service.middleware.redaction import Redacted
from composight_service.schemas.base import Answer, Body, Name
from composight_service.settings import Access


class TaskStatus(Answer):
    state: Literal["running", "done", "failed"]
    stage: Redacted
    done: int
    total: int
    error: Redacted | None


class Failure(Answer):
    id: str
    message: Redacted


class IndexingStatus(TaskStatus):
    failed: int
    """How many files were skipped; known once the folder is done."""
    failures: list[Failure]
    """The first 100 of them."""
    unsupported: dict[str, int]
    """How many pictures were left out for their format, by extension."""


class Devices(Answer):
    """Where each part really runs: `cpu`, `cuda`, or for the image index `milvus`."""

    encoder: str
    pathways: str
    composition_index: str
    image_index: str


class ModelStatus(Answer):
    id: str
    method: str
    backbone: str
    image_size: int
    precision: str
    fingerprint: str
    """Of the features. Models that share it are switched without decoding a photo."""
    text_tower: bool
    """Whether words outside the vocabulary can be searched for and added."""
    regions: bool
    """Whether the model finds each object of a photo, or sees the photo only as a whole."""
    calibrated: bool
    """Whether labels that it had not learnt from have corrected its probabilities."""
    feasibility_threshold: float
    metrics: dict[str, float]
    device: str
    """The encoder's, which does nearly all of the work."""
    devices: Devices
    gallery_size: int
    index_kind: str | None
    """`flat`, `compressed` or `milvus`; null while there is no index to search."""
    indexing: IndexingStatus | None
    """Of the folder given to `composight serve`."""
    switching: TaskStatus | None
    """The latest switch of models that this server was asked for."""


class KeptModel(Answer):
    id: str
    method: str
    fingerprint: str
    activated: datetime


class Models(Answer):
    kept: list[KeptModel]
    """The active one first, then the one before it, and so on."""
    offered: list[str]
    """The model folders in COMPOSIGHT_MODELS_FOLDER, and the id of the latest model trained."""


class ModelChoice(Body):
    model: Name
    """The id of a kept model, or the name of an offered one. Never a path."""


class Session(Answer):
    access: Access
    keys_required: bool


class Health(Answer):
    status: Literal["ok"]
