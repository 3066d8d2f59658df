"""Everyday nouns and adjectives in five languages, from the model-written `dictionary.csv`.

A row is one meaning, and a cell has its synonyms, parted by "/". Where a word is in several rows,
the first is its usual meaning.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from composight.search.text.name_finder import fold
from composight.search.translation.languages import GERMAN, Language

LONGEST_ENTRY = 4
"""In words."""


@dataclass(frozen=True, slots=True)
class Meaning:
    adjective: bool
    english: tuple[str, ...]
    foreign: tuple[str, ...]


class Dictionary:
    def __init__(self, rows: Sequence[dict[str, str]]) -> None:
        self._entries: dict[tuple[str, str], list[Meaning]] = defaultdict(list)
        for row in rows:
            cells = {code: cell.split("/") for code, cell in row.items() if code != "part" and cell}
            foreign = (word for code, cell in cells.items() if code != "en" for word in cell)
            meaning = Meaning(row["part"] == "a", tuple(cells["en"]), tuple(foreign))
            for code, cell in cells.items():
                for word in cell:
                    self._entries[code, _key(word)].append(meaning)
        self._openings = {key.partition(" ")[0] for _, key in self._entries if " " in key}

    def look_up(self, language: Language, text: str) -> list[Meaning]:
        """The meanings of a word or a few, however inflected."""
        spellings = (text, _umlauts(text)) if language is GERMAN else (text,)
        for key in map(_key, dict.fromkeys(spellings)):
            if " " in key and key.partition(" ")[0] not in self._openings:
                continue
            exact = self._entries.get((language.code, key), [])
            nouns = self._find(language, language.singulars(key))
            adjectives = [m for m in self._find(language, language.masculines(key)) if m.adjective]
            if found := exact or [*nouns, *adjectives]:
                return found
        return []

    def _find(self, language: Language, keys: list[str]) -> list[Meaning]:
        return [each for key in keys for each in self._entries.get((language.code, key), ())]


@lru_cache(maxsize=256)  # Each language asks for the same few.
def _key(text: str) -> str:
    """Without accents. Each word of several loses its ending too: no two such names are alike."""
    words = [fold(word) for word in re.split(r"[ '\-]+", text) if word]
    if len(words) == 1:
        return words[0]
    return " ".join(re.sub(r"(?<=...)[aeo]?[sx]?$", "", word, count=1) for word in words)


def _umlauts(text: str) -> str:
    """As typed on a keyboard that has none: "gruen"."""
    return re.sub(r"(?<![aeq])([aou])e", r"\1", text)


@cache
def builtin_dictionary() -> Dictionary:
    with Path(__file__).with_name("dictionary.csv").open(encoding="utf-8", newline="") as file:
        return Dictionary(list(csv.DictReader(file)))
