"""Frozen backbones: exported to ONNX once, then run as the server runs them."""

from composight_training.backbones.backbone import Backbone
from composight_training.backbones.exports import DEFAULT_BACKBONE, PROFILES
from composight_training.backbones.name_vectors import encode_words

__all__ = ["DEFAULT_BACKBONE", "PROFILES", "Backbone", "encode_words"]
