"""Composight against the peer, both over HTTP."""

import io
import random
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.search_scale import queries
from benchmarks.speed.bench import in_turns, seconds
from benchmarks.speed.servers import CLIENTS, Composight, Peer
from composight_training.backbones import DEFAULT_BACKBONE
from composight_training.backbones.weights import find_checkpoint

LARGE = (4000, 3000)
STARTS = 3


def starts(bench):
    """Seconds from launch to the first good health check, and the memory then."""

    def start(server):
        with server:
            return server.seconds_to_ready, server.megabytes()

    found = in_turns(
        min(bench.rounds, STARTS),
        {
            "ours": lambda _: start(Composight(bench, bench.gallery, bench.model)),
            "peer": lambda _: start(Peer(bench)),
        },
    )
    return {
        figure: {name: [each[i] for each in rounds] for name, rounds in found.items()}
        for i, figure in enumerate(("seconds", "megabytes"))
    }


def requests(bench):
    """Images a second, and the memory after that."""
    turns = bench.rounds + 1
    photos = [path.read_bytes() for path in bench.photos[: turns * bench.images]]
    large = [_mosaic(bench.photos, seed) for seed in range(bench.images * 3 // 4)]
    plain = _plain_transformers()
    with (
        TemporaryDirectory(dir=bench.work) as empty,
        Composight(bench, bench.gallery, bench.model) as ours,
        Composight(bench, empty, bench.fast_model) as fast,
        Peer(bench) as peer,
    ):
        both = {"ours": ours, "peer": peer}
        small = _each(both | {"fast": fast}, lambda s, n: s.images_a_second(photos[n::turns]))
        figures = {
            "small": small | {"transformers": lambda n: plain(photos[n::turns])},
            "large": _each(both, lambda server, _: server.images_a_second(large)),
        }
        figures = {name: in_turns(bench.rounds, each) for name, each in figures.items()}
        for server in both.values():  # The memory includes each text tower.
            server.milliseconds_a_text(queries(bench.recognizer)["free words"])
        return figures | {"megabytes": {name: [each.megabytes()] for name, each in both.items()}}


def texts(bench):
    """The median milliseconds for a text that neither server has seen."""
    turns = bench.rounds + 1
    with Composight(bench, bench.gallery, bench.model) as ours, Peer(bench) as peer:

        def compare(texts):
            new = list(dict.fromkeys(texts))[: turns * bench.images]
            both = {"ours": ours, "peer": peer}
            rounds = _each(
                both, lambda server, n: median(server.milliseconds_a_text(new[n::turns]))
            )
            return in_turns(bench.rounds, rounds)

        return {kind: compare(each) for kind, each in queries(bench.recognizer).items()}


def _each(servers, measure):
    return {name: partial(measure, server) for name, server in servers.items()}


def _mosaic(paths, seed):
    """A JPEG tiled with photos at their own size. An enlarged photo would be too easy to decode."""
    rng, canvas, tile = random.Random(seed), Image.new("RGB", LARGE), 224
    for x in range(0, LARGE[0], tile):
        for y in range(0, LARGE[1], tile):
            with Image.open(rng.choice(paths)) as photo:
                canvas.paste(photo, (x, y))
    buffer = io.BytesIO()
    canvas.save(buffer, "JPEG", quality=95)
    return buffer.getvalue()


def _plain_transformers():
    """A function from JPEGs to images a second: fp32 at 224 pixels, in this process."""
    import torch
    from transformers import AutoImageProcessor, SiglipModel

    folder = find_checkpoint(DEFAULT_BACKBONE).folder
    model, processor = (
        SiglipModel.from_pretrained(folder),
        AutoImageProcessor.from_pretrained(folder),
    )

    @torch.inference_mode()
    def embed(photos):
        for start in range(0, len(photos), CLIENTS):
            batch = [Image.open(io.BytesIO(each)) for each in photos[start : start + CLIENTS]]
            model.get_image_features(**processor(batch, return_tensors="pt"))

    return lambda photos: len(photos) / seconds(embed, photos)
