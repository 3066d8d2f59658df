"""Each labelled object beside the model's answer for it, as a CSV file."""

import csv
import io

from composight.files.spreadsheet import safe_cell
from composight.recognition.object_finder import Region
from composight.vocabulary.composition import Instance
from composight_training.evaluation.predictions import relative_path
from composight_training.evaluation.scenes.outcome import SceneOutcome

_COLUMNS = (
    "image",
    "attributes",
    "object",
    "box",
    "predicted_attributes",
    "predicted_object",
    "predicted_box",
    "probability",
    "overlap",
    "correct",
)
SCENE_PREDICTIONS_OPENING = ",".join(_COLUMNS) + "\r\n"


def scene_predictions_csv(outcome: SceneOutcome) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for path, pairs in zip(outcome.paths, outcome.pairs, strict=True):
        for pair in pairs:
            words = [relative_path(path, outcome.root), *_cells(pair.label), *_cells(pair.answer)]
            writer.writerow(
                [
                    *map(safe_cell, words),
                    f"{pair.answer.probability:.4f}" if pair.answer else "",
                    "" if pair.overlap is None else f"{pair.overlap:.4f}",
                    int(pair.correct),
                ]
            )
    return text.getvalue()


def _cells(found: Instance | Region | None) -> tuple[str, str, str]:
    if found is None:
        return "", "", ""
    box = " ".join(f"{edge:.4f}" for edge in found.box or ())
    return ";".join(found.composition.attributes), found.composition.object, box
