"""A vector for each attribute and object name: from a text encoder, a file, or one-hot."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from composight.arrays import Floats
from composight.errors import ConfigError
from composight.vocabulary import Vocabulary, normalise
from composight_training.backbones import Backbone, encode_words
from composight_training.config import WordSettings

_FORMAT = "GloVe, word2vec or fastText vectors as UTF-8 text: a word and its numbers on each line"


def word_vectors(
    vocabulary: Vocabulary, settings: WordSettings, backbone: Backbone, note: Callable[[str], None]
) -> Floats:
    """[A + O, d], attributes first."""
    names = [*vocabulary.attributes, *vocabulary.objects]
    if settings.path is not None:
        return read_word_vectors(settings.path, names, note)
    if settings.source == "one-hot":
        return np.eye(len(names), dtype=np.float32)
    return encode_words(names, backbone)


def read_word_vectors(path: Path, names: Sequence[str], note: Callable[[str], None]) -> Floats:
    """The mean of each name's words. A name with no known word gets a fixed random vector."""
    words = [word for name in names for word in name.split()]
    table = _read_table(path, {*words, *(piece for word in words for piece in _pieces(word))})
    if not table:
        raise ConfigError(f"{path} has none of the data set's words. It should hold {_FORMAT}.")
    known = np.stack(list(table.values()))
    rng = np.random.default_rng(0)
    vectors: list[Floats] = []
    missing: set[str] = set()
    for name in names:
        parts = [
            part for word in name.split() for part in ([word] if word in table else _pieces(word))
        ]
        missing.update(part for part in parts if part not in table)
        found = [table[part] for part in parts if part in table]
        stand_in = known.std() * rng.standard_normal(known.shape[1], np.float32)
        vectors.append(np.mean(found, axis=0) if found else stand_in)
    if missing:
        note(
            f"{path.name} has no vector for: {', '.join(sorted(missing))}. A name keeps the mean "
            "of its other words, or a random vector if it has none."
        )
    return np.array(vectors, np.float32)


def _pieces(word: str) -> list[str]:
    """What to look up when the file lacks the word: "men's" is "men", "see-through" two words."""
    return re.findall(r"[^\W_]+", word.removesuffix("'s")) or [word]


def _read_table(path: Path, wanted: set[str]) -> dict[str, Floats]:
    """Stream the file, which can be gigabytes, and keep the wanted words."""
    table: dict[str, Floats] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                head = line.split(maxsplit=1)
                if not width and head:
                    fields = line.split()
                    # word2vec and fastText begin with the number of words and their width.
                    is_header = len(fields) == 2 and all(field.isdecimal() for field in fields)
                    width = int(fields[1]) if is_header else len(fields) - 1
                    if is_header:
                        continue
                if not head or (word := normalise(head[0])) not in wanted:
                    continue
                numbers = line.split()[1:]
                # A few of GloVe's entries are phrases, such as "at name@domain.com".
                is_phrase = len(numbers) > width and not re.match(r"-?\d", numbers[0])
                if not is_phrase and (head[0] == word or word not in table):
                    table[word] = _vector(numbers, width, f"Line {number} of {path}")
    except OSError as error:
        raise ConfigError(f"Cannot read the word vectors {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8 text. It should hold {_FORMAT}.") from error
    return table


def _vector(numbers: list[str], width: int, place: str) -> Floats:
    try:
        vector = np.array(numbers, np.float32)
    except ValueError as error:
        raise ConfigError(f"{place} is not a word and {width} numbers: {error}.") from error
    if not width or len(vector) != width or not np.isfinite(vector).all():
        raise ConfigError(f"{place} is not a word and {width or 'its'} finite numbers.")
    return vector
