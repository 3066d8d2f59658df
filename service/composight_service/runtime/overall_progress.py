"""One share for a whole training, whose stages each count from nothing."""

# A method chooses its stages as it goes, so each is given this part of the room that is left.
_STAGE_SHARE = 0.3


class OverallProgress:
    """`share` is an estimate from 0 to 1, which never falls."""

    def __init__(self) -> None:
        self.share = 0.0
        self._stage = ""
        self._done = 0
        self._start = 0.0

    def advance(self, stage: str, done: int, total: int) -> None:
        if self._stage and (stage != self._stage or done < self._done):
            self._start += _STAGE_SHARE * (1 - self._start)
        self._stage, self._done = stage, done
        part = min(done / total, 1) if total else 0
        self.share = max(self.share, self._start + part * _STAGE_SHARE * (1 - self._start))
