"""Labels in a CSV file, for training and for a gallery alike."""

from composight.vocabulary.label_table.reading import LabelRow, LabelTable, read_label_table

__all__ = ["LabelRow", "LabelTable", "read_label_table"]
