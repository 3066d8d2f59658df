"""Feeds: tables that list photos, each with its metadata."""
