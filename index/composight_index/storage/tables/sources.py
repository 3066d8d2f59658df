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


def owner(old: str | None, new: str | None) -> str | None:
    """The source of an image that another names too.

    An upload stays one, so that no scan prunes it, and a file that is put again stays a file. A
    feed keeps its images from its own folder and from the feeds beside it, such as a price list.
    """
    if old is None or new is None or (is_feed(old) and share_files(old, new)):
        return old
    return new
