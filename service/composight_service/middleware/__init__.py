"""What every request passes through: access, limits, logs, metrics and errors."""
