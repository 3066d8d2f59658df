"""The README's first command in a fresh clone with empty caches, up to a search that finds a photo.

Alone, it runs as `python -m benchmarks.speed.first_run PHOTOS`.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from tests.needs import ROOT
from tests.servers import environment, free_port

PATIENCE = 1800
POLL_SECONDS = 0.25


def compare(bench):
    return measure(bench.photo_folder, bench.work)


def measure(photos, parent=None):
    port = free_port()
    with tempfile.TemporaryDirectory(dir=parent) as name:
        work, began = Path(name), time.perf_counter()
        subprocess.run(["git", "clone", "-q", "--no-local", ROOT, work / "clone"], check=True)
        command = ["make", "run", f"PHOTOS={photos}", f"PORT={port}"]
        with subprocess.Popen(
            command, cwd=work / "clone", env=_newcomer(work), stdout=sys.stderr, process_group=0
        ) as make:
            try:
                figures = _watch(make, port, began)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(make.pid, signal.SIGKILL)
        return figures | {"disk_gb": _bytes(work) / 1e9}


def _newcomer(work):
    ours = ("PYTHON", "MAKE", "MFLAGS", "VIRTUAL_ENV", "COMPOSIGHT_", "HF_HOME", "HF_HUB_CACHE")
    kept = {name: value for name, value in environment().items() if not name.startswith(ours)}
    return kept | {"XDG_CACHE_HOME": str(work / "cache"), "PIP_CACHE_DIR": str(work / "pip")}


def _watch(make, port, began):
    figures, peak, root = {}, 0, psutil.Process(make.pid)
    while True:
        if make.poll() is not None or time.perf_counter() - began > PATIENCE:
            raise RuntimeError("`make run` never answered a search. Its output is above.")
        memory, cpu = _usage(root)
        peak, now = max(peak, memory), time.perf_counter() - began
        if _get(port, "/healthz"):
            figures.setdefault("page_seconds", now)
            if (_get(port, "/v1/search?q=banana") or {}).get("results"):
                seconds = time.perf_counter() - began
                return figures | {"seconds": seconds, "cpu_seconds": cpu, "memory_gb": peak / 1e9}
        time.sleep(POLL_SECONDS)


def _get(port, path):
    with (
        suppress(OSError),
        build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}", timeout=1) as answer,
    ):
        return json.load(answer)


def _usage(root):
    """The sum of the live processes' own peaks of memory, and the CPU time of all so far."""
    memory = cpu = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(OSError, psutil.Error, IndexError):  # It has ended meanwhile.
            cpu += sum(process.cpu_times()[:4])
            status = Path(f"/proc/{process.pid}/status").read_text()
            memory += 1024 * int(status.split("VmHWM:")[1].split()[0])
    return memory, cpu


def _bytes(folder):
    """As `du` counts: a file with several names counts once."""
    files = (path.lstat() for path in folder.rglob("*"))
    return sum({each.st_ino: 512 * each.st_blocks for each in files}.values())


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]).resolve()), indent=1))
