"""The heads that name the regions of a photo."""
