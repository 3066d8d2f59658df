"""The images of ingest jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "job_images",
        sa.Column("ticket", key, primary_key=True, autoincrement=False),
        sa.Column("job", sa.Text, nullable=False, index=True),
        sa.Column("accepted", sa.Double, nullable=False, index=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("message", sa.Text),
    )
    op.create_table(
        "waiting",
        sa.Column("ticket", key, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, index=True),
        sa.Column("sha256", sa.Text, nullable=False, index=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("metadata", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
    )
