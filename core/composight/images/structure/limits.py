"""The limits that several formats share, and the refusal of a file that passes one."""

from composight.errors import ImageTooLargeError

MAX_PARTS = 250_000
# Parts can share their bytes, so that a decoder reads far more than the file holds.
MAX_BYTES_READ = 100 * 1024 * 1024


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ImageTooLargeError(
            f"The image has more than {limit:,} {what}, and would take too long to decode. "
            "Save it again with an image editor."
        )


class Tally:
    """A count that refuses the file as soon as it passes its limit."""

    def __init__(self, limit: int, what: str) -> None:
        self.count = 0
        self._limit = limit
        self._what = what

    def add(self, count: int = 1) -> None:
        self.count += count
        check_count(self.count, self._limit, self._what)
