"""The HTTP service."""

from composight.module_aliases import alias_modules
from composight_service.moved_modules import MOVED

alias_modules(__name__, MOVED)
