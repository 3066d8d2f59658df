import shutil
from types import SimpleNamespace

import pytest

from composight_cli.main import main
from tests.servers import environment


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in this process and an empty folder, and checks its exit code."""
    monkeypatch.setattr("os.environ", environment())
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as ending:
            main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        assert ending.value.code == code, out + err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def photos(shapes, tmp_path):
    """A folder of three images, one of them in a subfolder."""
    folder = tmp_path / "photos"
    (folder / "sub").mkdir(parents=True)
    sources = sorted(shapes.rglob("*.png"))
    for name, source in zip(("a.png", "b.png", "sub/c.png"), sources[::40], strict=False):
        shutil.copy(source, folder / name)
    return folder
