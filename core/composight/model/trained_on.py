"""Which photos a model has learnt from, by the hashes of their content."""

from dataclasses import dataclass
from pathlib import Path

from composight.model.manifest import TRAINED_ON


@dataclass(frozen=True)
class TrainedOn:
    """In the file, a blank line divides the `last` training's photos from `earlier` ones'."""

    last: frozenset[str] = frozenset()
    earlier: frozenset[str] = frozenset()

    @classmethod
    def read(cls, model: Path) -> "TrainedOn":
        if not (path := model / TRAINED_ON).exists():
            return cls()
        last, _, earlier = path.read_text(encoding="ascii").partition("\n\n")
        return cls(frozenset(last.split()), frozenset(earlier.split()))

    def write(self, model: Path) -> None:
        if self.last or self.earlier:
            parts = ("\n".join(sorted(hashes)) for hashes in (self.last, self.earlier))
            (model / TRAINED_ON).write_text("\n\n".join(parts), encoding="ascii")

    def __contains__(self, sha256: str) -> bool:
        return sha256 in self.last or sha256 in self.earlier
