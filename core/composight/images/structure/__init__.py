"""Bounds on the work that a file's structure can ask of a decoder, whatever its picture's size."""
