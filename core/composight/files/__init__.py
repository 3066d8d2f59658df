"""Reading folders and writing results, without harm to what is the user's."""
