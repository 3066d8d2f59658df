"""A file store that is missing, silent or slow, and the removal of published folders."""

import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fsspec.implementations.asyn_wrapper import AsyncFileSystemWrapper
from fsspec.implementations.memory import MemoryFileSystem

from composight.errors import UnavailableError
from composight_index.storage.files import remote_files
from composight_index.storage.files.remote_files import RemoteFiles, open_files

LARGE = 32 << 20  # More than the sockets' buffers hold.
CALLS = {
    "write": lambda files, _: files.write("a", b"a"),
    "publish": lambda files, folder: files.publish("model", folder),
    "read": lambda files, _: files.read("a"),
    "exists": lambda files, _: files.exists("a"),
    "delete": lambda files, _: files.delete("a"),
    "fetch": lambda files, _: files.fetch("model"),
    "unpublish": lambda files, _: files.unpublish("model"),
    "check": lambda files, _: files.check(),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "source" / "backbone").mkdir(parents=True)
    (tmp_path / "source" / "manifest.json").write_text("{}")
    (tmp_path / "source" / "backbone" / "image.onnx").write_text("graph")
    return tmp_path / "source"


@pytest.fixture
def impatient(monkeypatch, tmp_path):
    """Opens a bucket on a loopback port, with short limits."""

    def opened(port, patience=0.2):
        settings = {"ENDPOINT_URL": f"http://127.0.0.1:{port}", "EC2_METADATA_DISABLED": "true"}
        settings |= {"ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b", "DEFAULT_REGION": "us-east-1"}
        for name, value in settings.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(remote_files, "_PATIENCE", patience)
        monkeypatch.setattr(remote_files, "_CHECK_SECONDS", patience)
        monkeypatch.setitem(remote_files._S3_CLIENT, "read_timeout", patience)
        files = open_files("s3://bucket/gallery", tmp_path / "cache")
        files._system.connect()
        return files

    return opened


@pytest.fixture
def taking():
    """An empty S3 that calls `server.pause` before it takes each megabyte of a write."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            left = int(self.headers["Content-Length"])
            while left and not server.pause() and (part := self.rfile.read(min(left, 1 << 20))):
                server.taken += len(part)
                left -= len(part)
            if not left:
                self.answer(200)
            self.close_connection = True

        def do_HEAD(self):
            self.answer(404)

        def do_GET(self):
            self.answer(200, b"<ListBucketResult><KeyCount>0</KeyCount></ListBucketResult>")

        def answer(self, status, body=b""):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.ended = 0, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.ended.set()
        server.shutdown()


def test_every_call_to_a_silent_server_ends(impatient, folder):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        files = impatient(silent.getsockname()[1], patience=0.05)
        for call in CALLS.values():
            with pytest.raises(UnavailableError, match="not available"):
                call(files, folder)


def test_a_write_that_the_server_stops_taking_ends(impatient, taking, folder):
    taking.pause = taking.ended.wait
    files = impatient(taking.server_port, patience=1)
    (folder / "backbone" / "image.onnx").write_bytes(bytes(LARGE))
    with pytest.raises(UnavailableError, match="no progress"):
        files.publish("model", folder)


def test_a_slow_write_may_outlast_the_patience(impatient, taking):
    taking.pause = lambda: time.sleep(0.15 if taking.taken < LARGE * 0.6 else 0)
    impatient(taking.server_port, patience=2).write("a", bytes(LARGE))
    assert taking.taken == LARGE


def test_a_missing_bucket_is_an_outage_and_a_missing_file_is_not(s3, tmp_path, folder):
    files = open_files(s3.new_url(), tmp_path)
    missing = open_files("s3://no-such-bucket/gallery", tmp_path)
    for name in ("read", "exists", "delete", "fetch", "unpublish", "check"):
        assert not CALLS[name](files, folder)
        with pytest.raises(UnavailableError, match="bucket of no-such-bucket"):
            CALLS[name](missing, folder)


@pytest.fixture(params=["s3", "memory", "asynchronous memory"])
def files(request, tmp_path):
    if request.param == "s3":
        return open_files(request.getfixturevalue("s3").new_url(), tmp_path / "cache")
    system = MemoryFileSystem()
    system = system if request.param == "memory" else AsyncFileSystemWrapper(system)
    return RemoteFiles(system, str(tmp_path), tmp_path / "cache")


def test_a_forgotten_folder_is_downloaded_again(files, folder):
    files.forget("models/a")
    files.publish("models/a", folder)
    (files.fetch("models/a") / "backbone" / "image.onnx").write_text("damaged")
    files.forget("models/a")
    assert (files.fetch("models/a") / "backbone" / "image.onnx").read_text() == "graph"


@pytest.mark.parametrize("cut_short", [False, True])
def test_unpublishing_removes_one_folder_everywhere(files, folder, tmp_path, cut_short):
    for name in ("models/a", "models/ab"):
        files.publish(name, folder)
    files.fetch("models/a")
    if cut_short:
        files.delete("models/a/files.json")
    files.unpublish("models/a")
    files.unpublish("models/a")
    assert not list((tmp_path / "cache" / "models").iterdir())
    assert files.fetch("models/a") is files.read("models/a/backbone/image.onnx") is None
    assert (files.fetch("models/ab") / "manifest.json").read_text() == "{}"
