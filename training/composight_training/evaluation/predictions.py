"""Each image's answer, as a CSV file that a spreadsheet opens."""

import csv
import io
from pathlib import Path

from composight.files.spreadsheet import safe_cell
from composight_training.evaluation.outcome import Outcome
from composight_training.evaluation.overlap import hard_and_soft

_COLUMNS = (
    "image",
    "attributes",
    "object",
    "origin",
    "predicted_attributes",
    "predicted_object",
    "score",
    "correct",
    "hard",
    "soft",
    "served_label",
)
PREDICTIONS_OPENING = ",".join(_COLUMNS) + "\r\n"


def predictions_csv(outcome: Outcome) -> str:
    trial, recognised = outcome.trial, outcome.recognised
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for row, (sample, truth) in enumerate(zip(trial.samples, trial.truths, strict=True)):
        answer = recognised.answers[row]
        served = outcome.served.answers[row] if outcome.served else None
        words = [
            relative_path(sample.image, trial.dataset.root),
            ";".join(truth.attributes),
            truth.object,
            "seen" if truth in trial.seen else "unseen",
            ";".join(answer.attributes) if answer else "",
            answer.object if answer else "",
        ]
        writer.writerow(
            [
                *map(safe_cell, words),
                f"{recognised.scores[row]:.4f}" if answer else "",
                int(answer == truth),
                *(f"{credit:.4f}" for credit in hard_and_soft(truth, answer)),
                safe_cell(served.label) if served else "",
            ]
        )
    return text.getvalue()


def relative_path(image: Path, root: Path) -> str:
    return (image.relative_to(root) if image.is_relative_to(root) else image).as_posix()
