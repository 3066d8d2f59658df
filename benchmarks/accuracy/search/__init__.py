"""Search as users meet it: queries as they are typed, and one minimum score for all."""
