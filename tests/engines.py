"""Real PostgreSQL, Milvus Lite and S3 servers, each on free loopback ports.

    with Postgres() as postgres:
        url = postgres.new_database()

After `kill` or `stop`, `start` brings one back on the same port with the same data.
"""

import json
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psycopg
import s3fs

from tests.needs import ROOT, missing
from tests.servers import Process, free_port, wait_until


class Postgres(Process):
    def __init__(self):
        super().__init__()
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        self._programs = Path(found or missing("PostgreSQL is not installed")).resolve().parent
        self._data = Path(self._folder.name) / "data"
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder.name, self._user)
        self._run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-sync")

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self._data, *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder.name, check=True, capture_output=True
        )

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self._log, "--options", options)
        return self

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def kill(self):
        """As a crash: every backend dies at once, and the next start replays the log."""
        if (self._data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self):
        """The URL of an empty schema: a whole database would be hundreds of files to delete."""
        url, name = f"postgresql://test@127.0.0.1:{self.port}/postgres", f"g{uuid.uuid4().hex}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{url}?options=-csearch_path%3D{name}"


class Milvus(Process):
    def __init__(self):
        find_spec("milvus_lite") or missing("Milvus Lite is not installed")
        super().__init__()
        self.uri = f"http://127.0.0.1:{self.port}"
        self.data = Path(self._folder.name) / "data"
        self.command = [sys.executable, "-m", "milvus_lite", "server", "--data-dir", self.data]
        self.command += ["--host", "127.0.0.1", "--port", self.port]


class S3(Process):
    """SeaweedFS. Its clients need the variables in `client_environment`.

    It holds writes back for its first 15 seconds.
    """

    def __init__(self):
        super().__init__()
        weed = shutil.which("weed") or shutil.which("weed", path=ROOT / ".venv/seaweedfs/bin")
        folder, self._filled = Path(self._folder.name), False
        identity = {
            "name": "test",
            "credentials": [{"accessKey": "test", "secretKey": "test-secret"}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            "dir": folder,
            "ip": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1024,
            "master.peers": "none",
            "volume.preStopSeconds": 0,
            "volume.max": 100,
            "filer.localSocket": folder / "filer.sock",
            "s3.localSocket": folder / "s3.sock",
            "s3.config": folder / "s3.json",
            "s3.port": self.port,
            "s3.port.iceberg": 0,
        }
        for name in ("master.port", "volume.port", "filer.port"):
            options |= {name: free_port(), f"{name}.grpc": free_port()}
        options["s3.port.grpc"] = free_port()
        self.command = [weed or missing("SeaweedFS is not installed"), "server", "-s3"]
        self.command += [f"-{name}={value}" for name, value in options.items()]
        self.client_environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }

    def start(self):
        super().start()
        wait_until(self._serving)
        return self

    def _serving(self):
        endpoint = self.client_environment["AWS_ENDPOINT_URL"]
        client = s3fs.S3FileSystem(key="test", secret="test-secret", endpoint_url=endpoint)
        with suppress(OSError):
            if not self._filled:
                client.makedirs("galleries", exist_ok=True)
                client.pipe_file("galleries/ready", bytes(100_000))
                self._filled = True
            return bool(client.cat_file("galleries/ready"))
        return False

    def new_url(self):
        return f"s3://galleries/{uuid.uuid4().hex}"
