import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def data(request, tmp_path):
    """The folder in the archive that the test's module names as ARCHIVE."""
    with tarfile.open(Path(__file__).with_name(request.module.ARCHIVE)) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path
