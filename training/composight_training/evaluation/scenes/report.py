"""The HTML page about an evaluation of scenes."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from composight_training.evaluation.report import render_page, thumbnail_url
from composight_training.evaluation.scenes.figures import QUERY_KINDS, SceneEvaluation
from composight_training.evaluation.scenes.metrics import LEAST_OVERLAP
from composight_training.evaluation.scenes.outcome import SceneOutcome

_Item = TypeVar("_Item")

_PHOTOS = 12
_QUERIES = 3


def scene_report_html(outcome: SceneOutcome, figures: SceneEvaluation) -> str:
    return render_page(
        "scenes/report.html",
        figures=figures,
        manifest=outcome.model.manifest,
        dataset=outcome.root.resolve().name,
        kinds=QUERY_KINDS,
        least_overlap=LEAST_OVERLAP,
        labels=outcome.labels,
        photos=_by_lot(list(enumerate(outcome.pairs)), _PHOTOS),
        searches={kind: _by_lot(each, _QUERIES) for kind, each in outcome.searches.items() if each},
        thumbnail=lambda row: thumbnail_url(outcome.paths[row]),
    )


def _by_lot(items: Sequence[_Item], count: int) -> list[_Item]:
    return [items[at] for at in np.random.default_rng(0).permutation(len(items))[:count]]
