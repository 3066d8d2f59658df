"""Pillow reads the blocks before a GIF's first frame one by one, and each may be a byte long."""

import io

from composight.images.structure.limits import MAX_PARTS, check_count


class CountedBlocks(io.BytesIO):
    """A GIF's bytes. A block is two reads: its length, then its content."""

    _reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self._reads += 1
        check_count(self._reads // 2, MAX_PARTS, "blocks before its first frame")
        return super().read(size)
