"""SQLite or PostgreSQL: the schema, its migrations, and numbered writes."""
