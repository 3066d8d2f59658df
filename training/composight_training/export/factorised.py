"""What the default method's heads put in a model folder."""

from pathlib import Path

import numpy as np

from composight.model.factorisation import compose
from composight.model.manifest import (
    COMPOSER,
    FORMAT_VERSION,
    VISUAL,
    Factorised,
    Manifest,
    Ranking,
)
from composight_training.backbones import Backbone
from composight_training.backbones.name_vectors import word_prompts
from composight_training.export.factorised_graphs import composer_graph, visual_graph
from composight_training.methods.default import Fitted
from composight_training.methods.default.continuation import Arrays, stored_heads


def factorised_manifest(fitted: Fitted, manifest: Manifest) -> Manifest:
    settings = Factorised(
        other_margin=fitted.others.margin,
        calibrated_on=fitted.calibrated_on,
        coverage=fitted.coverage,
    )
    return manifest.model_copy(
        update={
            "format_version": FORMAT_VERSION,
            "factorised": settings,
            "ranking": Ranking(joint=0),
        }
    )


def factorised_arrays(fitted: Fitted, manifest: Manifest, backbone: Backbone) -> Arrays:
    vocabulary, biases = manifest.vocabulary, fitted.heads.pair_biases
    declared = [*manifest.seen, *manifest.unseen]
    arrays = {
        "compositions": compose(biases, *vocabulary.encode(declared)),
        "feasibility": np.where(vocabulary.applicable(), fitted.feasibility, -1),
        "pair_biases": biases,
        "word_prompts": word_prompts(vocabulary, backbone),
        "other_prompts": fitted.others.prompts,
    }
    if fitted.list_biases:
        arrays["list_biases"] = np.array([fitted.list_biases.get(each, 0) for each in declared])
    floats: Arrays = {name: np.ascontiguousarray(each, np.float32) for name, each in arrays.items()}
    return floats | (stored_heads(fitted.heads, fitted.start) if fitted.learnt else {})


def write_factorised(fitted: Fitted, manifest: Manifest, folder: Path) -> None:
    visual = visual_graph(fitted.heads, manifest.recipe.width)
    (folder / VISUAL).write_bytes(visual.SerializeToString())
    (folder / COMPOSER).write_bytes(composer_graph(fitted.heads.pair_biases).SerializeToString())
    fitted.trained_on.write(folder)
