"""The active model with its index, and switching to another."""
