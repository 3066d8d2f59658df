"""Python processes that start at once, because they are forked with their imports behind them.

    with Forks(["composight_service.server"]) as forks:
        process = forks.popen([sys.executable, "-m", "composight_cli", "serve"])

Variables that Python or a preloaded module reads as it starts keep the values of the first call.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from tests.needs import ROOT

# macOS's own libraries do not survive a fork.
CAN_FORK = sys.platform == "linux"
SHARED_SOCKET = "TEST_FORKS_SOCKET"
_SERVER = [sys.executable, "-m", "tests.fork_server"]
# Only what serving may import itself, since tests look at what a server has loaded.
_SERVING = (
    "composight_cli.main",
    "composight_cli.opening",
    "composight_service.server",
    "alembic.command",
    "faiss",
    "onnxruntime",
    "psycopg",
    "pymilvus",
    "redis",
    "s3fs",
    "scipy.cluster.hierarchy",
    "tests.warm_caches",
    "uvloop",
)


def serving_forks():
    """For `composight` commands. The workers of one run share a server."""
    shared = os.environ.get(SHARED_SOCKET)
    return Forks(_SERVING, requests=shared and socket.socket(fileno=os.dup(int(shared))))


class Forks:
    """A child has none of the threads that the modules start, so they must not depend on any.

    Children inherit the descriptors `kept`. `requests` is the socket of another process's server.
    """

    def __init__(self, modules, *, kept=(), requests=None):
        self._modules, self._kept, self._requests = modules, kept, requests
        self._server = None
        self._starting = threading.Lock()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._requests:
            self._requests.close()
        if self._server:
            self._server.wait()

    def requests(self):
        """The server's socket. The first call starts it."""
        with self._starting:
            if not self._requests:
                self._server = self._start()
        return self._requests

    def popen(self, command, *, env=None, stdin=0, stdout=1, stderr=2):
        """As `subprocess.Popen`, for `python -m` and `python -c`. Streams are open files."""
        arguments = [str(each) for each in command[1:]]
        assert arguments[0] in ("-m", "-c"), command
        request = {"arguments": arguments, "env": dict(env or os.environ), "cwd": str(Path.cwd())}
        streams = [x if isinstance(x, int) else x.fileno() for x in (stdin, stdout, stderr)]
        requests = self.requests()
        ours, theirs = os.pipe()
        socket.send_fds(requests, [json.dumps(request).encode()], [*streams, theirs])
        os.close(theirs)
        return Forked(command, ours)

    def _start(self):
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            return subprocess.Popen(
                [*_SERVER, str(theirs.fileno()), *self._modules],
                cwd=ROOT,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), *self._kept],
            )


class Forked:
    """The part of `subprocess.Popen` that tests use. The server reports the pid, then the end."""

    def __init__(self, command, reports):
        self.args, self.returncode = command, None
        self._reports = os.fdopen(reports, "rb", buffering=0)
        self._reading = threading.Lock()
        self.pid = self._report()

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def wait(self, timeout=None):
        if self._reading.acquire(timeout=-1 if timeout is None else timeout):
            try:
                if self.returncode is None and select.select([self._reports], [], [], timeout)[0]:
                    self.returncode = self._report()
                    self._reports.close()
            finally:
                self._reading.release()
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _report(self):
        if not (line := self._reports.readline()):
            self._reports.close()
            raise RuntimeError("The fork server has ended. Its error is in the captured output.")
        return int(line)
