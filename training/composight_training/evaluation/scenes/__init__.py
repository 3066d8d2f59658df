"""Scores for photos of several objects."""
