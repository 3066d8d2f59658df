"""What people enter: labels and words, and the models that are trained from them."""
