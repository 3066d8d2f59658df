"""A gallery's next model, from its confirmed labels and stored features."""
