"""From a text to the one vector that ranks images for it."""
