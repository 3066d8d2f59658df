"""Images into the store: decoding, inference and writing, each overlapping the others."""

import hashlib
import time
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

MOST_IN_A_WRITE = 256
_BATCH_BYTES = 64 << 20
_JOINING_SECONDS = 0.25

_Embedded = tuple[list[NewImage | PutResult], ByFingerprint]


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

    def embed(batch: Sequence[Incoming]) -> _Embedded:
        model = active()
        checked = list(decoders.map(_check, batch))
        data = {each.sha256: each.data for each in checked if isinstance(each, NewImage)}
        known = table.features(model.region_fingerprint or model.fingerprint, data)
        new = {sha256: own for sha256, own in data.items() if sha256 not in known}
        prepared = dict(zip(new, decoders.map(partial(_prepare, model), new.values()), strict=True))
        pixels = {h: own for h, own in prepared.items() if not isinstance(own, ImageError)}
        for place, each in enumerate(checked):
            if isinstance(each, NewImage) and isinstance(
                e := prepared.get(each.sha256), ImageError
            ):
                checked[place] = PutResult(each.id, "failed", error=e)
        rows = by_fingerprint(model, extract(model, encode, pixels))
        if model.manifest.recipe.size >= LEAST_INPUT:
            rows[FINGERPRINT] = {sha256: miniature(own) for sha256, own in pixels.items()}
        return checked, rows

    # While this thread writes one batch, a second is in the encoder and a third is decoded.
    with (
        ThreadPoolExecutor(cpu_count(), "decode") as decoders,
        ThreadPoolExecutor(2, "embed") as embedders,
    ):
        for batch, extracted in _joined(ahead(embedders, embed, _batches(images), 2)):
            new = [each for each in batch if isinstance(each, NewImage)]
            results = iter(table.put(new, extracted) if new else ())
            yield from (each if isinstance(each, PutResult) else next(results) for each in batch)


def _check(image: Incoming) -> NewImage | PutResult:
    try:
        check_id(image.id)
        metadata = None if image.metadata is None else dump_metadata(image.metadata)
        data = image.read()
        info, sha256 = inspect(data), hashlib.sha256(data).hexdigest()
    except (ImageError, InvalidInputError) as error:
        return PutResult(image.id, "failed", error=error)
    origin = image.source, image.stamp, image.ticket, image.replace, image.fields
    return NewImage(image.id, data, sha256, info, metadata, *origin)


def _prepare(model: Model, data: bytes) -> Pixels | ImageError:
    try:
        return model.encoder.prepare(data)
    except ImageError as error:
        return error


def _joined(batches: Iterable[_Embedded]) -> Iterator[_Embedded]:
    """Batches that come quickly, as from a GPU, share one transaction. The first waits for none."""
    outcomes: list[NewImage | PutResult] = []
    rows: ByFingerprint = {}
    due, size = 0.0, 0
    for batch, extracted in batches:
        outcomes += batch
        size += sum(len(each.data) for each in batch if isinstance(each, NewImage))
        for fingerprint, own in extracted.items():
            rows.setdefault(fingerprint, {}).update(own)
        if time.monotonic() >= due or len(outcomes) >= MOST_IN_A_WRITE or size >= _BATCH_BYTES:
            yield outcomes, rows
            outcomes, rows, due, size = [], {}, time.monotonic() + _JOINING_SECONDS, 0
    if outcomes:
        yield outcomes, rows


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
