"""What happens to users' disks and files."""

import subprocess
from contextlib import suppress

import pytest


def invert(path):
    """Inverts some bytes in the middle of a file, in place."""
    size = path.stat().st_size
    with path.open("r+b") as file:
        file.seek(size // 2)
        old = file.read(min(size // 8, 1 << 16))
        file.seek(size // 2)
        file.write(bytes(byte ^ 0xFF for byte in old))


class SmallDisk:
    """A real file system of 24 MB, in memory. Mounting one takes root on Linux."""

    def __init__(self, path):
        self.path = path

    def __enter__(self):
        with suppress(OSError, subprocess.CalledProcessError):
            self._mount("-t", "tmpfs", "-o", "size=24m", "tmpfs")
            return self
        pytest.skip("this user cannot mount a tmpfs")

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.path], check=True)

    def _mount(self, *arguments):
        subprocess.run(["mount", *arguments, self.path], check=True, capture_output=True)

    def make_read_only(self):
        self._mount("-o", "remount,ro")

    def fill(self, leaving=0):
        """Another program takes all the room that there is. It may do so again later."""
        with (self.path / "filler").open("ab", buffering=0) as file:
            with suppress(OSError):
                while True:
                    file.write(bytes(4096))
            file.truncate(file.tell() - leaving)

    def free(self):
        (self.path / "filler").unlink()
