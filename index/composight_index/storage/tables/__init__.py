"""The records, one module for each kind."""
