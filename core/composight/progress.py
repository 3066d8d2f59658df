"""How long work reports to whoever waits for it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Is given the stage's name, how much of it is done, and its total. It may raise to cancel."""
