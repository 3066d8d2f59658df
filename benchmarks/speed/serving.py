"""Composight against the peer, both over HTTP."""

import io
import random
from statistics import median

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
    """Images a second, the median milliseconds for a text, and the memory after all that."""
    turns, kinds = bench.rounds + 1, queries(bench.recognizer)
    photos = [path.read_bytes() for path in bench.photos[: turns * bench.images]]
    large = [_mosaic(bench.photos, seed) for seed in range(bench.images * 3 // 4)]
    texts = list(dict.fromkeys(kinds["known words"]))[: turns * bench.images]
    plain = _plain_transformers()
    with Composight(bench, bench.gallery, bench.model) as ours, Peer(bench) as peer:

        def both(measure):
            return {"ours": lambda n: measure(ours, n), "peer": lambda n: measure(peer, n)}

        figures = {
            "small": both(lambda server, n: server.images_a_second(photos[n::turns]))
            | {"transformers": lambda n: plain(photos[n::turns])},
            "large": both(lambda server, _: server.images_a_second(large)),
            "text": both(lambda server, n: median(server.milliseconds_a_text(texts[n::turns]))),
        }
        figures = {name: in_turns(bench.rounds, each) for name, each in figures.items()}
        ours.milliseconds_a_text(kinds["free words"])  # Loads the text tower, as the peer has.
        return figures | {"megabytes": {"ours": [ours.megabytes()], "peer": [peer.megabytes()]}}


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
