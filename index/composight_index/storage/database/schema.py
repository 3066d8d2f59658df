"""The tables, as the last migration leaves them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0005"

# Only a primary key of exactly this type is SQLite's row id.
_Key = BigInteger().with_variant(Integer(), "sqlite")
# Byte order, so that pages are the same in every database and locale.
_Id = Text().with_variant(Text(collation="C"), "postgresql")

tables = MetaData()

# One row. Each write transaction locks it first, so sequence numbers commit in order.
state = Table(
    "state",
    tables,
    Column("name", Text, primary_key=True),
    Column("sequence", BigInteger, nullable=False),
    Column("token", BigInteger, nullable=False),
    Column("customised", BigInteger, nullable=False),  # the token of the last customisation
    Column("images", BigInteger, nullable=False),
    Column("sweeps", BigInteger, nullable=False),
    Column("model", Text),
    Column("named_model", Text),  # the model last named when the gallery was opened
)

# The random token tells two histories apart, as after an older database is put back.
changes = Table(
    "changes",
    tables,
    Column("sequence", _Key, primary_key=True, autoincrement=False),
    Column("token", BigInteger, nullable=False),
    Column("retired", BigInteger),  # the key of the image that this write removed or replaced
    Column("revised", BigInteger),  # the key of the image whose metadata or label it changed
)

# A key is the sequence number of the write that put the image, so no key is used twice.
images = Table(
    "images",
    tables,
    Column("key", _Key, primary_key=True, autoincrement=False),
    Column("id", _Id, nullable=False, unique=True),
    Column("sha256", Text, nullable=False, index=True),
    Column("media_type", Text, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    Column("metadata", Text, nullable=False),
    Column("source", Text),
    Column("stamp", Text),  # how the file in the source folder looked when it was read
    Column("added", Double, nullable=False),
)

# What full-text search finds an image by. Its index, `texts_index`, differs with the dialect.
texts = Table(
    "texts",
    tables,
    Column("key", _Key, primary_key=True, autoincrement=False),
    Column("tokens", Text, nullable=False),
)

features = Table(
    "features",
    tables,
    Column("sha256", Text, primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),  # little-endian float16
)

# Content that an image let go of, and whose files may now be unused.
garbage = Table("garbage", tables, Column("sha256", Text, primary_key=True))

# Content whose files a sweep is deleting, or has lately deleted. A writer of it starts again.
swept = Table(
    "swept",
    tables,
    Column("sha256", Text, primary_key=True),
    Column("sweep", BigInteger, index=True),  # `state.sweeps` once the files are gone
)

# What was entered for a file that is no longer in its folder, or has other content now.
absent = Table(
    "absent",
    tables,
    Column("id", _Id, primary_key=True),
    Column("sha256", Text, primary_key=True, index=True),
    Column("source", Text, nullable=False),
    Column("since", Double, nullable=False),
    Column("metadata", Text, nullable=False),
    Column("label", Text),  # its row of `labels` as JSON, with the columns of that time
    Column("offered", Boolean, nullable=False),  # to the other images of its content
    Column("successor", _Id),  # the id under which the content came back
)

# The metadata fields that each feed has set, so that one which it drops is removed, and no other.
feeds = Table(
    "feeds",
    tables,
    Column("source", Text, primary_key=True),
    Column("fields", Text, nullable=False),  # a JSON list
)

# The ids that an unfinished scan gave content which another image had: new names, perhaps.
arrivals = Table(
    "arrivals",
    tables,
    Column("id", _Id, primary_key=True),
    Column("source", Text, nullable=False),
)

# `attributes` and `object` are those of the first object.
labels = Table(
    "labels",
    tables,
    Column("id", _Id, primary_key=True),
    Column("attributes", Text, nullable=False),  # a JSON list
    Column("object", Text, nullable=False, index=True),
    Column("confirmed", Boolean, nullable=False),
    Column("reviewed", Boolean, nullable=False),
    Column("updated", Double, nullable=False),
    Column("instances", Text),  # every object as JSON, if there are several or one has a box
)

customisations = Table(
    "customisations",
    tables,
    Column("identity", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("value", Text, nullable=False),  # JSON
    Column("sequence", BigInteger, nullable=False),
)

# What the text tower made of the added words' prompts, so that a start need not load it.
text_vectors = Table(
    "text_vectors",
    tables,
    Column("fingerprint", Text, primary_key=True),
    Column("text", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),  # little-endian float32
)

models = Table(
    "models",
    tables,
    Column("id", Text, primary_key=True),
    Column("method", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("activated", Double, nullable=False),
    Column("sequence", BigInteger, nullable=False),
)

# Tickets rise in the order in which images were accepted.
job_images = Table(
    "job_images",
    tables,
    Column("ticket", _Key, primary_key=True, autoincrement=False),
    Column("job", Text, nullable=False, index=True),
    Column("accepted", Double, nullable=False, index=True),
    Column("id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("error", Text),  # the name of a class in composight.errors
    Column("message", Text),
)

# The job images that have no result yet. Their files are stored already.
waiting = Table(
    "waiting",
    tables,
    Column("ticket", _Key, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, index=True),
    Column("sha256", Text, nullable=False, index=True),
    Column("size", Integer, nullable=False),
    Column("metadata", Text),
    Column("attempts", Integer, nullable=False),
)
