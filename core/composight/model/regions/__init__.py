"""The parts of a photo: their stored features, and what a model sees in them."""
