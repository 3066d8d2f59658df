"""What a gallery hands to the process that trains its next model, and what that reports.

The two sides share no other code, since serving never imports the training package.
"""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from composight.arrays import Floats
from composight.model.sessions import Device
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition, Instance
from composight.vocabulary.vocabulary_file import dump_vocabulary

_JOB = "job.json"


class RetrainingJob(BaseModel):
    """`model` is the folder of the present model. The job's other files lie in `folder`.

    For each photo, `instances` has all its objects, and `labels` the first of them. The last
    `held_out` photos are kept from a trial model, to compare on. The new model learns from all.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    folder: Path
    model: Path
    device: Device
    labels: tuple[Composition, ...]
    instances: tuple[tuple[Instance, ...], ...]
    hashes: tuple[str, ...]
    held_out: int

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _JOB).read_bytes())

    def write(
        self,
        vocabulary: Vocabulary,
        features: Floats,
        unlabelled: Floats,
        regions: NDArray[np.uint8] | None,
    ) -> None:
        """`features` has a row for each photo, and `regions` its region features, as stored."""
        (self.folder / _JOB).write_text(self.model_dump_json(), encoding="utf-8")
        self.vocabulary_file.write_text(dump_vocabulary(vocabulary), encoding="utf-8")
        np.save(self.features_file, features)
        np.save(self.unlabelled_file, unlabelled)
        if regions is not None:
            np.save(self.regions_file, regions)

    @property
    def vocabulary_file(self) -> Path:
        return self.folder / "vocabulary.yaml"

    @property
    def features_file(self) -> Path:
        return self.folder / "features.npy"

    @property
    def unlabelled_file(self) -> Path:
        return self.folder / "unlabelled.npy"

    @property
    def trial_model(self) -> Path:
        return self.folder / "trial"

    @property
    def regions_file(self) -> Path:
        """Exists if the present model has regions."""
        return self.folder / "regions.npy"

    @property
    def new_model(self) -> Path:
        return self.folder / "model"


class RetrainingReport(BaseModel):
    """One line of the process's standard output."""

    stage: str = "Failed"
    done: int = 0
    total: int = 0
    error: str | None = None
