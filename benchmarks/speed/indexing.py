"""`composight index` against the bare encoder."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed.bench import in_turns, seconds
from benchmarks.speed.servers import child_environment
from tests.servers import COMMAND

MOST_ROUNDS = 3


def compare(bench):
    """Images a second. The command's start-up is timed apart, on a folder with no photos."""
    encoder, photos = bench.recognizer.model.encoder, bench.photos[: 5 * bench.images]
    pixels = np.stack([encoder.prepare(path) for path in photos])

    def index(paths):
        with tempfile.TemporaryDirectory(dir=bench.work) as work:
            folder = Path(work, "photos")
            folder.mkdir()
            for number, path in enumerate(paths):
                shutil.copy(path, folder / f"{number}{path.suffix}")
            settings = child_environment(bench, data=Path(work, "data"), model=bench.model)
            command = [*COMMAND, "index", folder, "--device", "cpu"]
            return seconds(
                lambda: subprocess.run(command, env=settings, check=True, capture_output=True)
            )

    found = in_turns(
        min(bench.rounds, MOST_ROUNDS),
        {
            "bare": lambda number: seconds(encoder.encode, pixels if number else pixels[:2]),
            "whole": lambda number: index(photos if number else photos[:2]),
            "start": lambda _: index([]),
        },
    )
    bare, whole, start = (np.array(found[name]) for name in ("bare", "whole", "start"))
    return {
        "photos": len(photos),
        "bare": (len(photos) / bare).tolist(),
        "ours": (len(photos) / (whole - start)).tolist(),
        "start_seconds": start.tolist(),
    }
