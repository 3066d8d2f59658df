"""The layout of MIT-States, UT-Zappos and C-GQA: pair lists and a torch-saved table."""

from pathlib import Path

from composight.errors import DatasetError
from composight.vocabulary import normalise
from composight.vocabulary.composition import Composition
from composight_training.datasets.dataset import SPLIT_NAMES, Sample

PAIRS = "compositional-split-natural"
METADATA = f"metadata_{PAIRS}.t7"


def read_pair_lists(root: Path) -> dict[str, list[Composition]]:
    lists: dict[str, list[Composition]] = {}
    for split in ("train", "val", "test"):
        path = root / PAIRS / f"{split}_pairs.txt"
        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except OSError as error:
            raise DatasetError(f"{path} cannot be read: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise DatasetError(f"{path} is not UTF-8 text; save it as UTF-8.") from error
        lists[split] = []
        for number, line in enumerate(lines, 1):
            words = line.split()
            if len(words) == 1:
                raise DatasetError(f"{path}, line {number}: {line!r} is not `attribute object`.")
            if words:
                lists[split].append(_composition(words[:-1], words[-1]))
    return lists


def read_metadata(root: Path, pairs: set[Composition]) -> tuple[list[Sample], int]:
    """The samples, and how many entries the protocol leaves out."""
    import torch  # Slow to import, and no other form of data set needs it.

    path = root / METADATA
    try:
        entries = torch.load(path, weights_only=True)
    except OSError as error:
        raise DatasetError(f"{path} cannot be read: {error.strerror}.") from error
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise DatasetError(f"{path} is damaged, or holds more than plain data.") from error
    if not isinstance(entries, list):
        raise DatasetError(f"{path} must hold a list, with an entry for each image.")

    samples = []
    for row, entry in enumerate(entries, 1):
        try:
            attributes, split = entry["attr"], entry["set"]
            if "NA" in (attributes, split):
                continue
            words = attributes.split() if isinstance(attributes, str) else attributes
            composition = _composition(words, entry["obj"])
            if composition in pairs:
                image = _locate(root / "images", entry["image"])
                samples.append(Sample(image, composition, SPLIT_NAMES[split], row))
        except (KeyError, TypeError, AttributeError) as error:
            raise DatasetError(
                f"{path}, entry {row}: expected text in `image`, `attr` and `obj`, and a `set` "
                f"of train, val, test or NA."
            ) from error
    if not samples:
        raise DatasetError(f"{path} has no image of any pair listed in {root / PAIRS}.")
    return samples, len(entries) - len(samples)


def _composition(attributes: list[str], object: str) -> Composition:
    *names, last = (normalise(w.replace(".", " ").replace("_", " ")) for w in [*attributes, object])
    return Composition(tuple(names), last)


def _locate(images: Path, name: str) -> Path:
    # MIT-States unpacks with spaces in its folder names, where its table has underscores.
    folder, _, file = name.rpartition("/")
    spaced = images / folder.replace("_", " ") / file
    return spaced if not (images / name).exists() and spaced.exists() else images / name
