"""Data sets, backbones, methods, evaluation and export. The only package that uses torch."""

from composight.module_aliases import alias_modules
from composight_training.moved_modules import MOVED

alias_modules(__name__, MOVED)
