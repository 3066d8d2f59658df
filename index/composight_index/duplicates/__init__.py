"""Copies of one photo: resized, recompressed, or with a badge on it."""
