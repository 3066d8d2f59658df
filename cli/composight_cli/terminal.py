"""What the commands show: results on standard output, and all else on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The core loads numpy, and --help need not wait for that.
    from composight.progress import Progress


_SECONDS_BETWEEN_LINES = 10


def printable(text: str) -> str:
    """Escapes what a terminal would obey or choke on, as a file name may hold."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def tell(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def tell_unsupported(counts: Mapping[str, int]) -> None:
    if counts:
        kinds = ", ".join(f"{count:,} {extension}" for extension, count in counts.items())
        tell(f"Left out, as their formats cannot be read: {kinds}. Convert them to JPEG or PNG.")


def show_rows(rows: Iterable[Sequence[str]]) -> None:
    """Columns that are never wrapped or cut, so that a line can be piped on."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


@contextmanager
def progress() -> Iterator["Progress"]:
    """A bar for each stage on a terminal; elsewhere, a line now and then."""
    if not sys.stderr.isatty():
        yield _lines()
        return
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=sys.stdout.isatty(),
    )
    tasks: dict[str, bars.TaskID] = {}

    def report(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            display.start()  # Not before: a child process may be drawing bars of its own.
            tasks[stage] = display.add_task(stage, total=total, completed=done)
        display.update(tasks[stage], completed=done, total=total)

    try:
        yield report
    finally:
        display.stop()


def _lines() -> "Progress":
    told: dict[str, float] = {}

    def report(stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if total and (stage not in told or now - told[stage] > _SECONDS_BETWEEN_LINES):
            told[stage] = now
            tell(f"{stage}: {done}/{total}")

    return report
