"""Images in folders named `attribute_object` or `attribute object`."""

from pathlib import Path

from composight.errors import DatasetError
from composight.files.system_files import is_system_name
from composight.images import EXTENSIONS
from composight.vocabulary import normalise
from composight.vocabulary.composition import Composition
from composight.vocabulary.vocabulary_file import VocabularyFile
from composight_training.datasets.dataset import SPLIT_NAMES, Sample


def read_folders(root: Path, vocabulary: Path) -> tuple[list[Sample], bool]:
    """The images, and whether they lie in folders named after splits. If not, all are `train`."""
    base = root / "images" if (root / "images").is_dir() else root
    by_split = [folder for folder in _folders(base) if folder.name.lower() in SPLIT_NAMES]
    known = _names(VocabularyFile.read(vocabulary)) if vocabulary.exists() else set()
    samples: list[Sample] = []
    for parent in by_split or [base]:
        split = SPLIT_NAMES[parent.name.lower()] if by_split else "train"
        for folder in _folders(parent):
            composition = _composition(folder.name, known)
            for image in sorted(folder.rglob("*")):
                hidden = any(map(is_system_name, image.relative_to(folder).parts))
                if image.suffix.lower() in EXTENSIONS and not hidden:
                    samples.append(Sample(image, composition, split, len(samples) + 1))
    if not any(sample.composition.attributes for sample in samples):
        raise DatasetError(
            f"{root} is not a data set: it has no labels.csv, no compositional-split-natural "
            "folder, no COCO JSON file, and no folders of images named `attribute_object` or "
            "`attribute object`."
        )
    return samples, bool(by_split)


def _folders(parent: Path) -> list[Path]:
    """Hidden folders and the likes of `__MACOSX` are a system's, not the user's."""
    visible = (f for f in parent.glob("*") if f.is_dir() and f.name.strip()[:1] not in "._")
    return sorted(folder for folder in visible if not is_system_name(folder.name))


def _names(file: VocabularyFile) -> set[str]:
    attributes = [group.values for group in file.attributes.values()]
    return set(file.aliases).union(*attributes, *file.objects.values())


def _composition(folder: str, known: set[str]) -> Composition:
    """Neighbouring words stay together where the vocabulary has them as one name."""
    words = [normalise(w) for w in folder.split("_" if "_" in folder else None) if w.strip()]
    names = []
    while words:
        size = next((n for n in range(len(words), 1, -1) if " ".join(words[:n]) in known), 1)
        names.append(" ".join(words[:size]))
        del words[:size]
    return Composition(tuple(names[:-1]), names[-1])
