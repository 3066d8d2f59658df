"""Turns any method's trained pathways into the one kind of model folder."""

from composight_training.export.destination import check_destination
from composight_training.export.folder import export_model

__all__ = ["check_destination", "export_model"]
