"""Both pathways from the text tower alone."""

import numpy as np
import torch

from composight.progress import Progress
from composight_training.backbones import Backbone
from composight_training.datasets import Dataset
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.engine.pathways import Pathways
from composight_training.methods.default.plausibility import THRESHOLD, plausibility
from composight_training.methods.default.sum_of_terms import BlendedComposer, BlendedVisual
from composight_training.methods.default.text_prior import OPTIONAL_COST, fit_text_prior


@torch.no_grad()
def text_pathways(names: Dataset, backbone: Backbone, on_progress: Progress | None) -> Pathways:
    vocabulary, declared = names.vocabulary, names.declared
    text = fit_text_prior(vocabulary, declared, backbone, on_progress, keep_exact=bool(declared))
    groups = list(vocabulary.attribute_groups.values())
    optional = np.array([groups[i].pick != "one" for i in vocabulary.group_ids()], np.float32)
    costs = np.tile(-OPTIONAL_COST * optional, (len(vocabulary.objects), 1))
    composer = BlendedComposer([text.term], costs, np.zeros(len(costs), np.float32)).eval()
    vectors = composer(*map(torch.from_numpy, vocabulary.encode(declared)))
    for vector, composition in zip(vectors, declared, strict=True):
        vector[:-1] = text.exact.get(composition, vector[:-1])
    open_shift = np.zeros(vectors.shape[1], np.float32)
    open_shift[-1] = 1
    return Pathways(
        visual=BlendedVisual([text.term], [1.0]).eval(),
        composer=composer,
        feasibility=plausibility(Cooccurrence.of(declared, vocabulary), backbone),
        declared=vectors.numpy(),
        open_shift=open_shift,
        threshold=THRESHOLD,
    )
