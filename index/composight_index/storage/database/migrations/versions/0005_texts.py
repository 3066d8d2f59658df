"""Feeds, metadata that changes under the same key, and full-text search."""

import sqlalchemy as sa
from alembic import op

from composight_index.storage.database.text_tokens import image_tokens

revision = "0005"
down_revision = "0004"

_SQLITE = (
    "CREATE VIRTUAL TABLE texts_index USING fts5(tokens, content=texts, content_rowid=key,"
    " tokenize=ascii, detail=none, columnsize=0)",
    "CREATE TRIGGER texts_insert AFTER INSERT ON texts BEGIN"
    " INSERT INTO texts_index (rowid, tokens) VALUES (new.key, new.tokens); END",
    "CREATE TRIGGER texts_delete AFTER DELETE ON texts BEGIN INSERT INTO texts_index"
    " (texts_index, rowid, tokens) VALUES ('delete', old.key, old.tokens); END",
)
_POSTGRES = (
    "CREATE INDEX texts_index ON texts USING gin (array_to_tsvector(string_to_array(tokens, ' ')))",
)


def upgrade() -> None:
    op.add_column("changes", sa.Column("revised", sa.BigInteger))
    op.create_table(
        "feeds",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("fields", sa.Text, nullable=False),
    )
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    texts = op.create_table(
        "texts",
        sa.Column("key", key, primary_key=True, autoincrement=False),
        sa.Column("tokens", sa.Text, nullable=False),
    )
    connection = op.get_bind()
    for statement in _SQLITE if connection.dialect.name == "sqlite" else _POSTGRES:
        op.execute(statement)
    later = sa.text("SELECT key, id, metadata FROM images WHERE key > :key ORDER BY key LIMIT 5000")
    last = 0
    while rows := connection.execute(later, {"key": last}).all():
        op.bulk_insert(texts, [{"key": row[0], "tokens": image_tokens(*row[1:])} for row in rows])
        last = rows[-1][0]
