"""From Spanish, German, French and Portuguese words to those of a vocabulary."""
