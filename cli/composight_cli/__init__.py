"""The `composight` command."""
