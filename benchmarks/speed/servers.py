"""Both servers as child processes on loopback, and one light client for the two."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlencode

import psutil

from benchmarks.speed.bench import seconds
from composight_training.backbones import DEFAULT_BACKBONE
from composight_training.backbones.weights import fetch, read_json
from tests.servers import COMMAND, Process, environment, wait_until

CLIENTS = 8
_PEER_FILES = [
    "model.safetensors",
    "preprocessor_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
]


def child_environment(bench, **settings):
    """With bytecode kept, as in a usual install, however the packages were installed."""
    variables = environment(**settings) | {"PYTHONPYCACHEPREFIX": str(bench.work / "bytecode")}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    return variables


class _Server(Process):
    """A request is (method, path, body, headers), made before the clock starts.

    The clients share the cores with the server, so they use the cheapest library there is.
    """

    ready_path = ""

    def __init__(self):
        super().__init__()
        self._connections = threading.local()

    def start(self):
        self.seconds_to_ready = seconds(self._start)
        return self

    def _start(self):
        super().start()
        wait_until(self._ready)

    def _ready(self):
        with suppress(OSError):
            return self.send(("GET", self.ready_path, None, {}))
        return False

    def send(self, request):
        if not hasattr(self._connections, "own"):
            self._connections.own = HTTPConnection("127.0.0.1", self.port, timeout=300)
        self._connections.own.request(*request)
        response = self._connections.own.getresponse()
        body = response.read()
        if response.status != 200:
            raise OSError(f"{request[1]} gave {response.status}: {body[:200]}")
        return body

    def images_a_second(self, photos):
        requests = [self.image_request(photo) for photo in photos]
        with ThreadPoolExecutor(CLIENTS) as clients:
            return len(requests) / seconds(lambda: list(clients.map(self.send, requests)))

    def milliseconds_a_text(self, texts):
        """One at a time, on a new connection: the last one may have been closed as idle."""
        requests = [self.text_request(text) for text in texts]
        with ThreadPoolExecutor(1) as client:
            return list(client.map(lambda request: 1000 * seconds(self.send, request), requests))

    def megabytes(self):
        process = psutil.Process(self.process.pid)
        return sum(each.memory_info().rss for each in (process, *process.children(True))) / 1e6


class Composight(_Server):
    ready_path = "/readyz"

    def __init__(self, bench, data, model):
        super().__init__()
        self.command = [*COMMAND, "serve", "--port", self.port]
        self.env = child_environment(bench, data=data, model=model, device="cpu", cache_seconds=0)

    def image_request(self, photo, options=""):
        return "POST", f"/v1/recognize?{options}", photo, {"Content-Type": "image/jpeg"}

    def text_request(self, text):
        return "GET", f"/v1/search?{urlencode({'q': text})}", None, {}


class Peer(_Server):
    """infinity-emb. Left to its defaults, it binds every address and sends telemetry."""

    ready_path = "/health"

    def __init__(self, bench):
        super().__init__()
        self.command = [
            *(bench.peer / "bin" / "infinity_emb", "v2", "--model-id", _peer_model(bench.work)),
            *("--served-model-name", "siglip2", "--host", "127.0.0.1", "--port", self.port),
            *("--device", "cpu", "--engine", "torch"),
            *("--no-trust-remote-code", "--no-model-warmup"),
        ]
        self.env = child_environment(bench) | {
            "DO_NOT_TRACK": "1",
            "INFINITY_ANONYMOUS_USAGE_STATS": "0",
            "INFINITY_HOME": str(bench.work / "peer-home"),
        }

    def image_request(self, photo):
        return self._request("image", f"data:image/jpeg;base64,{base64.b64encode(photo).decode()}")

    def text_request(self, text):
        return self._request("text", text)

    def _request(self, modality, content):
        body = json.dumps({"model": "siglip2", "modality": modality, "input": [content]})
        return "POST", "/embeddings", body.encode(), {"Content-Type": "application/json"}


def _peer_model(work):
    """The peer loads SigLIP 2 only from a folder whose configuration names the architecture."""
    folder = work / "peer-model"
    if not (folder / "config.json").exists():
        folder.mkdir(exist_ok=True)
        for name in _PEER_FILES:
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(fetch(DEFAULT_BACKBONE, name))
        config = read_json(fetch(DEFAULT_BACKBONE, "config.json"))
        config["architectures"] = ["SiglipModel"]
        (folder / "config.json").write_text(json.dumps(config))
    return folder
