"""The field's seen and unseen accuracy curve, which both chooses epochs and scores models."""
