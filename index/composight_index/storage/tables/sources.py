"""An image's source is the full path of the folder or the feed that keeps it in step."""

from pathlib import PurePath

FEED_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson")


def is_feed(source: str) -> bool:
    return source.lower().endswith(FEED_SUFFIXES)


def folder_of(source: str) -> str:
    """Where the paths that are its images' ids begin."""
    return str(PurePath(source).parent) if is_feed(source) else source


def share_files(one: str | None, other: str) -> bool:
    """Whether an id names the same file in both."""
    return one is not None and folder_of(one) == folder_of(other)


def may_be_one(old: str, new: str) -> bool:
    """Whether a source may be an earlier one that has moved. A price list is not its feed."""
    if is_feed(old) or is_feed(new):
        return PurePath(old).name == PurePath(new).name
    return True


def owner(old: str | None, new: str | None) -> str | None:
    """The source of an image that another names too.

    An upload stays one, so that no scan prunes it, and a file that is put again stays a file. Of
    a folder and the feeds in it, the first keeps the image, so that a price list removes none.
    """
    if old is None or new is None or share_files(old, new):
        return old
    return new
