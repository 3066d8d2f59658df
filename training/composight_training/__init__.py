"""Data sets, backbones, methods, evaluation and export. The only package that uses torch."""
