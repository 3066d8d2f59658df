"""The first tables."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    image_id = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    counters = ("sequence", "token", "customised", "images", "sweeps")
    state = op.create_table(
        "state",
        sa.Column("name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in counters),
        sa.Column("model", sa.Text),
        sa.Column("named_model", sa.Text),
    )
    op.bulk_insert(state, [{"name": uuid.uuid4().hex, **dict.fromkeys(counters, 0)}])
    op.create_table(
        "changes",
        sa.Column("sequence", key, primary_key=True, autoincrement=False),
        sa.Column("token", sa.BigInteger, nullable=False),
        sa.Column("retired", sa.BigInteger),
    )
    op.create_table(
        "images",
        sa.Column("key", key, primary_key=True, autoincrement=False),
        sa.Column("id", image_id, nullable=False, unique=True),
        sa.Column("sha256", sa.Text, nullable=False, index=True),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("width", sa.Integer, nullable=False),
        sa.Column("height", sa.Integer, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("metadata", sa.Text, nullable=False),
        sa.Column("source", sa.Text),
        sa.Column("stamp", sa.Text),
        sa.Column("added", sa.Double, nullable=False),
    )
    op.create_table(
        "features",
        sa.Column("sha256", sa.Text, primary_key=True),
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
    op.create_table("garbage", sa.Column("sha256", sa.Text, primary_key=True))
    op.create_table(
        "labels",
        sa.Column("id", image_id, primary_key=True),
        sa.Column("attributes", sa.Text, nullable=False),
        sa.Column("object", sa.Text, nullable=False, index=True),
        sa.Column("confirmed", sa.Boolean, nullable=False),
        sa.Column("reviewed", sa.Boolean, nullable=False),
        sa.Column("updated", sa.Double, nullable=False),
    )
    op.create_table(
        "customisations",
        sa.Column("identity", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("sequence", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("activated", sa.Double, nullable=False),
        sa.Column("sequence", sa.BigInteger, nullable=False),
    )
