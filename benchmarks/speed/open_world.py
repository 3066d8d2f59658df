"""What the open world adds to a request, with a large vocabulary and long labels."""

import csv
import json
import tempfile
from pathlib import Path
from statistics import mean

import numpy as np
import yaml

from benchmarks.speed.bench import in_turns, seconds
from benchmarks.speed.servers import Composight

ATTRIBUTES, OBJECTS, LONGEST = 158, 309, 8
COMPOSITIONS, PHOTOS_EACH = 400, 8
WORLDS = {"closed": "", "open": "open_world=true", "unmasked": "open_world=true&min_feasibility=-1"}


def compare(bench):
    """Milliseconds a request, for photos whose label is of the greatest length."""
    model, labels = wide_model(bench)
    with labels.open(encoding="utf-8") as file:
        longest = [
            row for row in csv.DictReader(file) if row["attributes"].count(";") == LONGEST - 1
        ]
    count = max(bench.images // 4, 1)
    lengths = []

    with (
        tempfile.TemporaryDirectory(dir=bench.work) as data,
        Composight(bench, data, model) as ours,
    ):

        def request(row, options):
            photo = Path(row["image"]).read_bytes()
            answer = json.loads(ours.send(ours.image_request(photo, options)))
            if options == WORLDS["open"]:
                lengths.append(len(answer["predictions"][0]["attributes"]))

        def turn(number):
            # The worlds alternate photo by photo, since the difference is less than a drift.
            rows = longest[number :: bench.rounds + 1][:count]
            times = [[seconds(request, row, each) for each in WORLDS.values()] for row in rows]
            return 1000 * np.mean(times, axis=0)

        rounds = np.array(in_turns(bench.rounds, {"all": turn})["all"])
    return dict(zip(WORLDS, rounds.T.tolist(), strict=True)) | {"attributes_found": mean(lengths)}


def wide_model(bench):
    """The default method, trained on clusters of real photos that each get a random label.

    All attributes are in one `pick: any` group, so no rule narrows the search.
    """
    model, labels = bench.work / "wide", bench.work / "wide-data" / "labels.csv"
    if model.exists():
        return model, labels
    from composight_training.pipeline import train

    attributes, objects = [f"a{i}" for i in range(ATTRIBUTES)], [f"o{i}" for i in range(OBJECTS)]
    vocabulary = {"attributes": {"all": {"pick": "any", "values": attributes}}}
    labels.parent.mkdir(exist_ok=True)
    labels.with_name("vocabulary.yaml").write_text(
        yaml.safe_dump(vocabulary | {"objects": {"all": objects}})
    )
    random = np.random.default_rng(0)
    features = bench.features / np.linalg.norm(bench.features, axis=1, keepdims=True)
    free = np.ones(len(features), dtype=bool)
    with labels.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["image", "attributes", "object", "split"])
        for i in range(COMPOSITIONS):
            likeness = features @ features[random.choice(np.flatnonzero(free))]
            cluster = np.argsort(np.where(free, -likeness, np.inf))[:PHOTOS_EACH]
            free[cluster] = False
            label = ";".join(random.choice(attributes, i % LONGEST + 1, replace=False))
            for place, row in enumerate(cluster, 1):
                split = "val" if place == PHOTOS_EACH else "train"
                writer.writerow([bench.dataset_photos[row], label, objects[i % OBJECTS], split])
    train(labels.parent, model)
    return model, labels
