"""The real server and a real redis-server, each a child process on a free loopback port.

    with Server(tmp_path / "data", tiny_model, api_keys="secret") as server:
        server.client.get("/v1/model")

Keyword arguments are settings. After `kill` or `stop`, `start` uses the same port again.
"""

import os
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import weakref
from pathlib import Path

import httpx

from tests.needs import program

COMMAND = [sys.executable, "-m", "composight_cli"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, longest_pause=0.5):
    """The condition's first true value. The limit only keeps a broken test from hanging.

    It asks less often as time passes, since asking takes the cores from what it waits for.
    """
    began = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(f"Still waiting after {seconds} seconds.")
        time.sleep(min(0.02 + waited / 10, longest_pause))
    return value


def environment(**settings):
    """This process's variables without the user's own settings, which could name real engines."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("COMPOSIGHT_") or name == "COMPOSIGHT_CACHE"
    }
    given = {name: str(value) for name, value in settings.items() if value is not None}
    return kept | {f"COMPOSIGHT_{name.upper()}": value for name, value in given.items()}


def connect(url, **options):
    """An httpx client. It trusts no certificate: it needs none, and they are slow to load."""
    distrust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.Client(base_url=url, timeout=60, trust_env=False, verify=distrust, **options)


class Process:
    """A child that listens on `port`. Subclasses give its `command`.

    Under pytest, `forks` starts any Python. A benchmark must measure a fresh process.
    """

    command = ()
    env = None
    forks = None

    def __init__(self):
        self.port = free_port()
        self.process = None
        self._folder = tempfile.TemporaryDirectory()
        # A subclass may skip the test, or fail, before anything could call __exit__.
        weakref.finalize(self, self._folder.cleanup)
        self._log = Path(self._folder.name) / "log"

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        command = list(map(str, self.command))
        forked = self.forks and command[0] == sys.executable
        popen = self.forks.popen if forked else subprocess.Popen
        with self._log.open("ab") as log:
            self.process = popen(command, env=self.env, stdout=log, stderr=log)
        wait_until(self.listening, seconds=120, longest_pause=0.05)
        return self

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def listening(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"The process ended with {self.process.returncode}:\n{self.log}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Server(Process):
    """`composight serve`. `client` is an httpx client for it, which sends no key."""

    def __init__(self, data, model=None, **settings):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*COMMAND, "serve", "--port", self.port]
        self.env = environment(data=data, model=model, **settings)
        self.client = self.connect()

    def __exit__(self, *_):
        self.client.close()
        super().__exit__()

    def connect(self, **options):
        """Another client, which the caller closes."""
        return connect(self.url, **options)

    def wait_for_indexing(self, seconds=120):
        """For a server given `folder`. Returns the final `indexing` of /v1/model."""

        def finished():
            indexing = self.client.get("/v1/model").json()["indexing"]
            return indexing["state"] != "running" and indexing

        return wait_until(finished, seconds)


class Worker(Process):
    """`composight worker`. It has no port, and `start` does not wait for it."""

    def __init__(self, data, **settings):
        super().__init__()
        self.command = [*COMMAND, "worker"]
        self.env = environment(data=data, **settings)

    def listening(self):
        return True


class RedisServer(Process):
    """Keeps nothing over a restart, unless the options say so: `"--appendonly", "yes"`."""

    def __init__(self, *options):
        executable = program("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        place = ["--bind", "127.0.0.1", "--port", self.port, "--dir", self._folder.name]
        self.command = [executable, *place, "--save", "", *options]
