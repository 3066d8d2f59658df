"""The tokens by which an image's name and metadata are found.

They are cut here and not by the database, so that SQLite and PostgreSQL find the same images.
Stored galleries hold them: a change to what `image_tokens` gives needs a migration.
"""

import json
import re
import unicodedata
from collections.abc import Iterator

_WHOLE = "§"
_LONGEST = 100
_WORD = re.compile(r"[^\W_]+")
_UNMARKED = re.compile(r"['’\u0300-\u036f]")
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}$")
_ADDRESS = re.compile(r"(https?|s3|data):\S+$")
# A number is text only in a field that identifies, so that a new price rewrites no token.
_IDENTIFIES = re.compile(r"(\b|_)(sku|id|ean|upc|gtin|isbn|mpn|code|number|ref)$", re.IGNORECASE)


def tokens(text: str) -> list[str]:
    """The words, without case, accents or apostrophes."""
    plain = _UNMARKED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return [word[:_LONGEST] for word in _WORD.findall(plain)]


def whole_token(words: list[str]) -> str:
    """Stands for a value from its start to its end: "AB-12" and "ab12" have the same."""
    return _WHOLE + "".join(words)[:_LONGEST]


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


def image_tokens(id: str, metadata: str) -> str:
    """Separated by spaces. `metadata` is the stored JSON."""
    path = without_suffix(id)
    found: set[str] = set()
    for text in (path, path.rpartition("/")[2], *_texts(json.loads(metadata))):
        if words := tokens(text):
            found.update(words, [whole_token(words)])
    return " ".join(sorted(found))


def _texts(metadata: dict[str, object]) -> Iterator[str]:
    for name, value in metadata.items():
        for member in value if isinstance(value, list) else [value]:
            if isinstance(member, str) and not _ADDRESS.match(member):
                yield member
            elif type(member) is int and _IDENTIFIES.search(name):
                yield str(member)
