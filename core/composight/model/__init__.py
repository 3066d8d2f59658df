"""A model folder: its files, its two pathways, and the layout of the vectors that they make."""

from composight.model.pathways import Model

__all__ = ["Model"]
