"""The orders that a search can give: by the picture, labels and text together, or by a field."""
