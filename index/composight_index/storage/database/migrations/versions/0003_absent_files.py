"""The labels and metadata of absent files, the progress of sweeps, and added words' vectors."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    image_id = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "absent",
        sa.Column("id", image_id, primary_key=True),
        sa.Column("sha256", sa.Text, primary_key=True, index=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("since", sa.Double, nullable=False),
        sa.Column("metadata", sa.Text, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("offered", sa.Boolean, nullable=False),
        sa.Column("successor", image_id),
    )
    op.create_table(
        "arrivals",
        sa.Column("id", image_id, primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
    )
    op.create_table(
        "swept",
        sa.Column("sha256", sa.Text, primary_key=True),
        sa.Column("sweep", sa.BigInteger, index=True),
    )
    op.create_table(
        "text_vectors",
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("text", sa.Text, primary_key=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
