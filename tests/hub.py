"""A stand-in for the Hugging Face hub on loopback, which gives one folder's files for any model."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextmanager
def hub(folder):
    """It has a `url`, and lists its `downloads`. They wait while `flowing` is clear."""

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return str(folder / Path(path).name)

        def do_GET(self):
            server.downloads.append(Path(self.path).name)
            server.flowing.wait(60)
            super().do_GET()

        def end_headers(self):
            self.send_header("X-Repo-Commit", Path(self.path).parent.name)
            self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
            super().end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.downloads, server.flowing = [], threading.Event()
        server.flowing.set()
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            server.flowing.set()
            server.shutdown()
