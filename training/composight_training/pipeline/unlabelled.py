"""Photos without labels, for the default method to learn from."""

import os
import random
from collections.abc import Sequence
from pathlib import Path

from composight.arrays import Floats
from composight.vocabulary.composition import Composition
from composight_training.backbones import Backbone
from composight_training.datasets import Dataset, Sample, usable_samples
from composight_training.engine.run import Run
from composight_training.methods.default.self_training import FEWEST_PHOTOS, MOST_PHOTOS


def unlabelled_features(
    paths: Sequence[str | os.PathLike[str]], dataset: Dataset, backbone: Backbone, run: Run
) -> Floats | None:
    """Of as many as the method reads. The data set's own and unreadable ones are left out."""
    if not paths:
        return None
    own = {sample.image.resolve() for sample in dataset.samples}
    files = sorted({Path(path).resolve() for path in paths} - own)
    files = random.Random(0).sample(files, min(len(files), MOST_PHOTOS))
    anything = Composition((), dataset.vocabulary.objects[0])
    samples = [Sample(file, anything, "train", row) for row, file in enumerate(files, 1)]
    usable, _ = usable_samples(dataset, samples, run.on_progress)
    if unreadable := len(files) - len(usable):
        run.tell(f"Photos without labels that cannot be read, and were left out: {unreadable}.")
    if len(usable) < FEWEST_PHOTOS:
        run.tell(
            f"It takes {FEWEST_PHOTOS} photos without labels to learn from them, and there are "
            f"{len(usable)}."
        )
    return backbone.features([each.image for each in usable], run.on_progress) if usable else None
