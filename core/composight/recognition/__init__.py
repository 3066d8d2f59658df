"""From a photo to the compositions that it shows."""
