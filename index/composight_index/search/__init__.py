"""Queries and filters to ranked images."""

from composight_index.search.results import MAX_DEPTH, Hit, SearchResult

__all__ = ["MAX_DEPTH", "Hit", "SearchResult"]
