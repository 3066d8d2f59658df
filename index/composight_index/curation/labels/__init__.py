"""Labels kept with the gallery: what to label next, and the way out to training."""

from composight_index.curation.labels.export import Export
from composight_index.curation.labels.label import MAX_INSTANCES, NO_LABEL, Label
from composight_index.curation.labels.queue import QUEUE_POOL, LabelTask
from composight_index.curation.labels.table import LabelCounts, Labels

__all__ = [
    "MAX_INSTANCES",
    "NO_LABEL",
    "QUEUE_POOL",
    "Export",
    "Label",
    "LabelCounts",
    "LabelTask",
    "Labels",
]
