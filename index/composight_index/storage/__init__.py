"""The gallery's durable parts. All else is derived from them."""
