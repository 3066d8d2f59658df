"""Images into the store: decoding, inference and writing, each overlapping the others."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from composight.arrays import Pixels
from composight.errors import ImageError, InvalidInputError
from composight.images import inspect
from composight.images.miniature import FINGERPRINT, LEAST_INPUT, miniature
from composight.model import Model
from composight.model.encoder import Encode
from composight.parallel import ahead, batch_size, cpu_count
from composight_index.records import Metadata, PutResult, check_id, dump_metadata
from composight_index.storage.tables.feature_rows import ByFingerprint, by_fingerprint, extract
from composight_index.storage.tables.image_table import ImageTable, NewImage

_BATCH_BYTES = 64 << 20


@dataclass(frozen=True, slots=True)
class Incoming:
    id: str
    size: int
    read: Callable[[], bytes]
    metadata: Metadata | None = None
    source: str | None = None
    stamp: str | None = None
    ticket: int | None = None
    replace: bool = True
    fields: Metadata | None = None


def ingest(
    table: ImageTable, active: Callable[[], Model], encode: Encode, images: Iterable[Incoming]
) -> Iterator[PutResult]:
    """A result for each image, in order, once it is durable. Known content is not decoded.

    The model is asked for anew for each batch, since a long scan may outlast a switch.
    """

    def check(model: Model, image: Incoming) -> tuple[NewImage, Pixels | None] | PutResult:
        try:
            check_id(image.id)
            metadata = None if image.metadata is None else dump_metadata(image.metadata)
            data = image.read()
            info, sha256 = inspect(data), hashlib.sha256(data).hexdigest()
            origin = image.source, image.stamp, image.ticket, image.replace, image.fields
            new = NewImage(image.id, data, sha256, info, metadata, *origin)
            known = table.features(model.region_fingerprint or model.fingerprint, [sha256])
            return new, None if known else model.encoder.prepare(data)
        except (ImageError, InvalidInputError) as error:
            return PutResult(image.id, "failed", error=error)

    def embed(batch: Sequence[Incoming]) -> tuple[list[NewImage | PutResult], ByFingerprint]:
        model = active()
        checked = list(decoders.map(partial(check, model), batch))
        sound = [each for each in checked if isinstance(each, tuple)]
        pixels = {image.sha256: own for image, own in sound if own is not None}
        outcomes = [each[0] if isinstance(each, tuple) else each for each in checked]
        rows = by_fingerprint(model, extract(model, encode, pixels))
        if model.manifest.recipe.size >= LEAST_INPUT:
            rows[FINGERPRINT] = {sha256: miniature(own) for sha256, own in pixels.items()}
        return outcomes, rows

    # While this thread writes one batch, a second is in the encoder and a third is decoded.
    with (
        ThreadPoolExecutor(cpu_count(), "decode") as decoders,
        ThreadPoolExecutor(2, "embed") as embedders,
    ):
        for batch, extracted in ahead(embedders, embed, _batches(images), 2):
            new = [each for each in batch if isinstance(each, NewImage)]
            results = iter(table.put(new, extracted) if new else ())
            yield from (each if isinstance(each, PutResult) else next(results) for each in batch)


def _batches(images: Iterable[Incoming]) -> Iterator[list[Incoming]]:
    batch: list[Incoming] = []
    longest = batch_size()
    for image in images:
        batch.append(image)
        if len(batch) == longest or sum(each.size for each in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
