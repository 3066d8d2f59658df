"""What every method trains with: the loop, checkpoints and shared layers."""
