"""Attributes, objects and their compositions."""

from composight.vocabulary.names import KINDS, AttributeGroup, Kind, Pick, Vocabulary, normalise

__all__ = ["KINDS", "AttributeGroup", "Kind", "Pick", "Vocabulary", "normalise"]
