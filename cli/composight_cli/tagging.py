"""Tags many files at once, and writes the tags as text, CSV or JSON lines."""

import csv
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from composight import images
from composight.arrays import Floats
from composight.errors import ImageError, InvalidInputError
from composight.files.output_file import output_file
from composight.files.spreadsheet import safe_cell
from composight.images.boxes import format_box
from composight.model.regions.features import Regions
from composight.parallel import ahead, cpu_count
from composight.recognition.object_finder import Region
from composight.recognition.recognizer import Prediction, Recognition, Recognizer
from composight_cli import api_json
from composight_cli.terminal import printable, tell, tell_unsupported
from composight_index import scan_folder
from composight_index.storage.known_features import known_features
from composight_index.storage.store import Store

_WARNINGS_SHOWN = 20
_SPARE_THREADS = 8  # They decode while the others wait for a GPU.


@dataclass(frozen=True, slots=True)
class Tagged:
    path: Path
    recognizer: Recognizer
    recognition: Recognition | None
    error: str | None = None

    @property
    def best(self) -> Prediction | None:
        return next(iter(self.recognition.predictions), None) if self.recognition else None

    @property
    def regions(self) -> tuple[Region, ...]:
        return (self.recognition and self.recognition.regions) or ()

    @property
    def doubt(self) -> str | None:
        """Why the tag may be wrong. Objects that were found one by one speak for themselves."""
        found = self.recognition
        if found is None or found.regions is not None:
            return None
        if found.none > 0.5:
            return f"probably shows none of the model's objects ({found.none:.2f})."
        if better := found.outside:
            return (
                f"looks more like {better.label!r} ({better.probability:.2f}), which is not on "
                "the model's list. --open-world allows it."
            )
        return None


Writer = Callable[[Tagged], None]

_COLUMNS = ("image", "attributes", "object", "label", "probability", "origin", "error")
_REGION_COLUMNS = (*_COLUMNS[:5], "box", "error")


def find_images(paths: Sequence[Path], exclude: Sequence[str] = ()) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        scan = scan_folder(path, exclude)
        files += [found.path for found in scan.files]
        for failure in scan.failures:
            tell(printable(f"Skipped {path / failure.id}: {failure.message}"))
        tell_unsupported(scan.unsupported)
    if not files:
        raise InvalidInputError(f"There are no images in {', '.join(map(str, paths))}.")
    return files


def tag_images(
    recognizer: Recognizer,
    files: Sequence[Path],
    top_k: int,
    open_world: bool,
    min_feasibility: float | None,
    regions: bool = False,
    store: Store | None = None,
) -> Iterator[Tagged]:
    """In the order given. A bad image fails alone. One that `store` knows is not decoded."""
    model, loading = recognizer.model, threading.Lock()

    def extract(data: bytes) -> tuple[Floats, Regions | None]:
        if store and (known := known_features(store.images, model, data, regions=regions)):
            return known
        with loading:  # Or each thread would load its own.
            encoder = model.region_encoder if regions and model.regions else model.encoder
        return model.extract(encoder.prepare(data)[None], regions=regions)

    def tag(path: Path) -> Tagged:
        try:
            [features], parts = extract(images.read(path))
        except ImageError as error:
            return Tagged(path, recognizer, None, str(error))
        found = recognizer.recognize_features(
            features, top_k=top_k, open_world=open_world, min_feasibility=min_feasibility
        )
        if regions:
            objects = recognizer.find_objects(
                features, parts, open_world=open_world, min_feasibility=min_feasibility
            )
            found = replace(found, regions=objects)
        return Tagged(path, recognizer, found)

    threads = cpu_count() + _SPARE_THREADS
    with ThreadPoolExecutor(threads) as pool:
        yield from ahead(pool, tag, files, 2 * threads)


@contextmanager
def tag_writer(out: Path | None, regions: bool = False) -> Iterator[Writer]:
    """Earlier tags at `out` are replaced only once the new ones are whole."""
    if out is None:
        with _reporting(_print_regions if regions else _print_line) as write:
            yield write
        return
    if out.suffix.lower() not in _FORMATS:
        raise InvalidInputError(f"--out must end in .csv or .jsonl, and {out.name} does not.")
    begin, opening = _FORMATS[out.suffix.lower()]
    with output_file(out, opening) as file:
        begin = _begin_region_csv if regions and begin is _begin_csv else begin
        with _reporting(begin(file)) as write:
            yield write


@contextmanager
def _reporting(write: Writer) -> Iterator[Writer]:
    warned = 0

    def write_and_report(tagged: Tagged) -> None:
        nonlocal warned
        if tagged.error:
            tell(printable(f"Skipped {tagged.path}: {tagged.error}"))
        write(tagged)
        if doubt := tagged.doubt:
            warned += 1
            if warned <= _WARNINGS_SHOWN:
                tell(printable(f"Warning: {tagged.path} {doubt}"))

    yield write_and_report
    if warned > _WARNINGS_SHOWN:
        tell(
            f"{warned - _WARNINGS_SHOWN:,} more images have such a warning. "
            "`--out tags.jsonl` has `none` and `outside` for each."
        )


def _print_line(tagged: Tagged) -> None:
    if best := tagged.best:
        print(
            printable(str(tagged.path)), printable(best.label), f"{best.probability:.3f}", sep="\t"
        )


def _print_regions(tagged: Tagged) -> None:
    for each in tagged.regions:
        cells = printable(str(tagged.path)), printable(each.label), f"{each.probability:.3f}"
        print(*cells, format_box(each.box), sep="\t")
    if tagged.recognition and not tagged.regions:
        tell(printable(f"No object was found in {tagged.path}."))


def _begin_region_csv(file: TextIO) -> Writer:
    """A row for each object, as in labels.csv, and one for an image without any."""
    rows = csv.writer(file)
    rows.writerow(_REGION_COLUMNS)

    def write(tagged: Tagged) -> None:
        found = [
            [
                ";".join(r.composition.attributes),
                r.composition.object,
                r.label,
                f"{r.probability:.4f}",
                format_box(r.box),
            ]
            for r in tagged.regions
        ]
        for cells in found or [[""] * 5]:
            rows.writerow(map(safe_cell, [str(tagged.path), *cells, tagged.error or ""]))

    return write


def _begin_csv(file: TextIO) -> Writer:
    rows = csv.writer(file)
    rows.writerow(_COLUMNS)

    def write(tagged: Tagged) -> None:
        cells = [""] * 5
        if best := tagged.best:
            attributes = ";".join(best.composition.attributes)
            cells = [
                attributes,
                best.composition.object,
                best.label,
                f"{best.probability:.4f}",
                best.origin,
            ]
        rows.writerow(map(safe_cell, [str(tagged.path), *cells, tagged.error or ""]))

    return write


def _begin_json_lines(file: TextIO) -> Writer:
    def write(tagged: Tagged) -> None:
        found = tagged.recognition
        fields = (
            api_json.recognition(found, tagged.recognizer) if found else {"error": tagged.error}
        )
        print(json.dumps({"image": str(tagged.path), **fields}), file=file)

    return write


# For each suffix: how to begin such a file, and how an earlier one begins.
_FORMATS = {
    ".csv": (_begin_csv, ",".join(_COLUMNS[:5]) + ",(origin|box),error\r\n"),
    ".jsonl": (_begin_json_lines, r'\{"image": "[^\n]*?", "(error": |model": "\w+", "open_world")'),
}
