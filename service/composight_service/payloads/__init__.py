"""Images, ids and archives in requests and answers, where FastAPI's own handling falls short."""
