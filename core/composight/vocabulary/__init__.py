"""Attributes, objects and their compositions."""

from composight.vocabulary.names import AttributeGroup, Kind, Pick, Vocabulary, normalise

__all__ = ["AttributeGroup", "Kind", "Pick", "Vocabulary", "normalise"]
