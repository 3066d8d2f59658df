"""What a test needs from outside the checkout. Without it the test skips, or fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def missing(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        missing(f"../shared/data/{name} is not beside the checkout")
    return path


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")
