"""Keeps the table `texts` level with `images`, in the transaction that changes them."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select

from composight_index.storage.database.schema import images, texts
from composight_index.storage.database.text_tokens import image_tokens

_BATCH = 5000
_ROWS = select(images.c.key, images.c.id, images.c.metadata, texts.c.tokens).outerjoin(
    texts, texts.c.key == images.c.key
)


def update_texts(
    connection: Connection, after: int, revised: Collection[int], retired: Collection[int]
) -> None:
    """For the images with keys above `after`, and for the keys that were revised or retired."""
    _rewrite(connection, images.c.key > after)
    for keys in _batches(revised):
        _rewrite(connection, images.c.key.in_(keys))
    for keys in _batches(retired):
        _delete(connection, keys)


def _rewrite(connection: Connection, chosen: ColumnElement[bool]) -> None:
    new, outdated = [], []
    for key, id, metadata, stored in connection.execute(_ROWS.where(chosen)).all():
        if (tokens := image_tokens(id, metadata)) != stored:
            new.append({"key": key, "tokens": tokens})
            outdated += [key] * (stored is not None)
    for keys in _batches(outdated):
        _delete(connection, keys)
    if new:
        connection.execute(texts.insert(), new)


def _delete(connection: Connection, keys: list[int]) -> None:
    connection.execute(texts.delete().where(texts.c.key.in_(keys)))


def _batches(keys: Collection[int]) -> list[list[int]]:
    listed = list(keys)
    return [listed[start : start + _BATCH] for start in range(0, len(listed), _BATCH)]
