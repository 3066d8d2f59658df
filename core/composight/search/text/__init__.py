"""From an English text to terms: its names, prices, exclusions and alternatives."""
