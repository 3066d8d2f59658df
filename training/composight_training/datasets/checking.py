"""What is wrong with a data set, found before any time goes into training on it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from composight import images
from composight.errors import DatasetError, ImageError
from composight.parallel import cpu_count
from composight.progress import Progress
from composight_training.datasets.dataset import PRECEDENCE, Dataset, Sample, by_image

_ROWS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Finding:
    """`rows` is empty for a word that only the vocabulary has."""

    rows: tuple[int, ...]
    message: str

    def __str__(self) -> str:
        if not self.rows:
            return self.message
        more = len(self.rows) - _ROWS_SHOWN
        rows = ", ".join(map(str, self.rows[:_ROWS_SHOWN])) + (f" and {more} more" * (more > 0))
        return f"{'Rows' if len(self.rows) > 1 else 'Row'} {rows}: {self.message}"


def check_dataset(
    dataset: Dataset, on_progress: Progress | None = None
) -> tuple[Dataset, list[Finding]]:
    """The data set without its unusable rows, and the findings."""
    digests, findings = _read_images(dataset, dataset.samples, on_progress)
    copies: dict[bytes, list[Sample]] = defaultdict(list)
    for sample, digest in digests.items():
        copies[digest].append(sample)

    usable: set[Sample] = set()
    scenes = dataset.has_scenes
    for same in copies.values():
        # The held-out copy stays, so that the test set is the one that `evaluate` scores.
        kept = min(same, key=lambda sample: PRECEDENCE.index(sample.split))
        usable.update(sample for sample in same if sample.split == kept.split)
        for sample, rows in _reported((each for each in same if each.split != kept.split), scenes):
            message = (
                f"{_shown(sample, dataset)} is left out of {sample.split}. It is the same "
                f"image as {_shown(kept, dataset)} (row {kept.row}), which is in {kept.split}."
            )
            findings.append(Finding(rows, message))
    findings.sort(key=lambda finding: finding.rows)

    checked = dataset.with_samples(tuple(each for each in dataset.samples if each in usable))
    if not checked.split("train"):
        cause = str(findings[0]) if dataset.split("train") else "No row is in the train split."
        raise DatasetError(f"{dataset.root} has no usable training image. {cause}")
    return checked, [*findings, *_untrained(checked)]


def usable_samples(
    dataset: Dataset,
    samples: Sequence[Sample],
    on_progress: Progress | None = None,
) -> tuple[tuple[Sample, ...], list[Finding]]:
    """Those of these samples whose images can be read, and a finding for each other one."""
    digests, findings = _read_images(dataset, samples, on_progress)
    return tuple(digests), findings


def _read_images(
    dataset: Dataset, samples: Sequence[Sample], on_progress: Progress | None
) -> tuple[dict[Sample, bytes], list[Finding]]:
    paths = list(by_image(samples))
    digests, faults = {}, {}
    with ThreadPoolExecutor(cpu_count()) as pool, ExitStack() as stack:
        stack.callback(pool.shutdown, cancel_futures=True)  # So that Ctrl-C need not wait for all.
        for done, (path, result) in enumerate(zip(paths, pool.map(_digest, paths), strict=True), 1):
            if isinstance(result, bytes):
                digests[path] = result
            else:
                faults[path] = result
            if on_progress:
                on_progress("Checking images", done, len(paths))
    unreadable = (sample for sample in samples if sample.image in faults)
    findings = [
        Finding(rows, f"{_shown(sample, dataset)} is left out. {faults[sample.image]}")
        for sample, rows in _reported(unreadable, dataset.has_scenes)
    ]
    return {each: digests[each.image] for each in samples if each.image in digests}, findings


def _reported(samples: Iterable[Sample], scenes: bool) -> list[tuple[Sample, tuple[int, ...]]]:
    """A sample and the rows for each finding: a scene's rows share one."""
    groups = by_image(samples).values() if scenes else ([sample] for sample in samples)
    return [(group[0], tuple(each.row for each in group)) for group in groups]


def _digest(path: Path) -> bytes | str:
    """The hash of a sound image, or what is wrong with it."""
    try:
        data = images.read(path)
        # Only decoding finds a file cut short; asking for a tiny picture makes a JPEG cheap.
        images.decode(data, at_least=8)
    except ImageError as error:
        return str(error)
    return hashlib.sha256(data).digest()


def _shown(sample: Sample, dataset: Dataset) -> str:
    inside = sample.image.is_relative_to(dataset.root)
    return (sample.image.relative_to(dataset.root) if inside else sample.image).as_posix()


def _untrained(dataset: Dataset) -> Iterator[Finding]:
    users: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for sample in dataset.samples:
        users["object", sample.composition.object].append(sample)
        for name in sample.composition.attributes:
            users["attribute", name].append(sample)
    vocabulary = dataset.vocabulary
    for kind, names in (("attribute", vocabulary.attributes), ("object", vocabulary.objects)):
        for name in names:
            if all(sample.split != "train" for sample in users[kind, name]):
                rows = tuple(sample.row for sample in users[kind, name])
                yield Finding(rows, f"The {kind} {name!r} has no training image.")
