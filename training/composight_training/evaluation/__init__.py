"""The field's evaluation protocol, streamed, and the figures that a user gets."""
