"""COCO JSON, as COCO itself, CVAT, Label Studio and Roboflow write it."""

from composight_training.datasets.coco.folders import find_files, root_of
from composight_training.datasets.coco.samples import read_coco

__all__ = ["find_files", "read_coco", "root_of"]
