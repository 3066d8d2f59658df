"""The tables of accuracy: figures in percent, each with its 95% bootstrap interval."""

from benchmarks.accuracy.bench import table
from benchmarks.scenes import ours
from benchmarks.scenes.rivals import RIVALS
from composight_training.evaluation.scenes.metrics import (
    LEAST_OVERLAP,
    box_accuracy,
    mean_average_precision,
)

SMALL = {"bag", "shoes", "belt", "hat", "scarf"}
_BOXES = f"Box at IoU {LEAST_OVERLAP}"


def outfits(bench, sides):
    photos = bench.outfits

    def row(system):
        one, two = (photos.searches(system, kind) for kind in ("phrase", "two_phrases"))
        small = [each for each in one if each.query.phrases[0].object in SMALL]
        return [*map(mean_average_precision, (one, small, two)), box_accuracy(one)]

    one, two = (photos.labels.queries(kind) for kind in ("phrase", "two_phrases"))
    small = sum(query.phrases[0].object in SMALL for query in one)
    print(
        f"{len(photos.paths)} {photos.split} photos; {len(one)} queries of one phrase, {small} of "
        f"them for small garments, and {len(two)} of two. Intervals resample the queries.\n"
    )
    header = ["One phrase, mAP", "Small garments", "Two phrases", _BOXES]
    _compare(bench, photos, sides, ours.UNTRAINED | ours.TRAINED, header, row)


def scenes(bench, sides):
    photos = bench.scenes

    def row(system):
        searches = photos.searches(system, "object")
        return [mean_average_precision(searches), box_accuracy(searches), system.naming().f1]

    print(
        f"{len(photos.paths)} {photos.split} photos; {len(photos.labels.queries('object'))} "
        "queries. A rival's F1 is at its best threshold on these photos, and Composight's at its "
        "own. Intervals resample the queries, and for F1 the photos.\n"
    )
    header = ["Object search, mAP", _BOXES, "F1 of the objects named"]
    _compare(bench, photos, sides, ours.UNTRAINED, header, row)


def _compare(bench, photos, sides, models, header, row):
    rows = {}
    if "rivals" in sides:
        rows |= {name: row(make(photos, bench.work)) for name, make in RIVALS.items()}
    if "composight" in sides:
        for name, make in models.items():
            with ours.served(bench, photos, make(bench, photos)) as system:
                rows[name] = row(system)
    table(["", *header], [[name, *map(_cell, shares)] for name, shares in rows.items()])


def _cell(share):
    if share.percent is None:
        return ""
    low, high = share.interval
    return f"{share.percent:.1f} ({low:.0f}–{high:.0f})"
