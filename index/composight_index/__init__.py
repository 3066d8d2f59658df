"""The gallery: stored images, their features and labels, and search over them."""
