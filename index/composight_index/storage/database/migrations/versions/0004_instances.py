"""Labels that hold several objects, each perhaps with a box."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("labels", sa.Column("instances", sa.Text))
