"""`labels.csv`, as a script, a spreadsheet or a product database saves it."""

from pathlib import Path

from composight.errors import DatasetError, InvalidInputError
from composight.files.table import locate, read_text
from composight.vocabulary import AttributeGroup
from composight.vocabulary.label_table import read_label_table
from composight.vocabulary.label_table.cells import name_of
from composight.vocabulary.vocabulary_file import VocabularyFile
from composight_training.datasets.dataset import SPLIT_NAMES, Sample

_FAULTS_SHOWN = 10


def read_labels(path: Path) -> tuple[list[Sample], bool]:
    """The rows, and whether they name their splits. If not, all are `train`."""
    return read_labels_and_groups(path, VocabularyFile())[:2]


def read_labels_and_groups(
    path: Path, words: VocabularyFile
) -> tuple[list[Sample], bool, dict[str, AttributeGroup], list[str]]:
    """Also the attribute groups that its columns give, and notes on how those were read."""
    known = {name: group.values for name, group in words.attributes.items()}
    try:
        table = read_label_table(read_text(path), str(path), known, {"split": ("split", "set")})
    except InvalidInputError as error:
        raise DatasetError(str(error)) from error
    has_splits = any(row.cells.get("split") for row in table.rows)
    samples, faults = [], []
    for row in table.rows:
        written = row.cells["split"] if has_splits else "train"
        if row.instance and (split := SPLIT_NAMES.get(name_of(written))):
            image, label = locate(path.parent, row.cells["image"]), row.instance
            samples.append(Sample(image, label.composition, split, row.number, label.box))
        else:
            cause = f"the split {written!r} is not train, val or test"
            cause = row.fault or (cause if written else "the split cell is empty")
            faults.append(f"  row {row.number}: {cause}")
    if faults:
        more = len(faults) - _FAULTS_SHOWN
        lines = faults[:_FAULTS_SHOWN] + ([f"  and {more} more"] if more > 0 else [])
        raise DatasetError("\n".join([f"{path} has rows that cannot be read:", *lines]))
    return samples, has_splits, table.attribute_groups(), table.notes
