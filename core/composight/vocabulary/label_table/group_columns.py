"""Which columns of a product table hold attributes. It also has prices, titles and codes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from composight.files.table import Table, heading_words
from composight.vocabulary.label_table.cells import NO, YES, names_of, text_of
from composight.vocabulary.vocabulary_file import builtin_vocabulary

Groups = Mapping[str, Collection[str]]

_NOT_VISIBLE = re.compile(
    r"ids?|skus?|ean|gtin|upc|mpn|code|ref|handle|name|title|description|notes?|comments?|remarks?"
    r"|label|url|link|image|brand|vendor|supplier|manufacturer|shop|store|country|price|currency|stock"
    r"|availability|status|date|year|season|collection|\w*category|type|class|origin|error|source"
)
_MOST_VALUES = 100
_LONGEST_VALUE = 3  # words


@dataclass(frozen=True, slots=True)
class GroupColumn:
    """A `flag` column is headed by an attribute, and says yes or no."""

    place: int
    group: str
    flag: str | None = None

    def words(self, cell: str) -> tuple[str, ...]:
        if self.flag:
            return (self.flag,) if cell.lower() in YES else ()
        return names_of(cell.replace("/", ";"))


def group_columns(table: Table, groups: Groups) -> list[GroupColumn]:
    """Those of the known `groups`. If none is known, any column of a few short, repeated words."""
    known = groups or {n: g.values for n, g in builtin_vocabulary().attribute_groups.items()}
    homes = {word: group for group, words in known.items() for word in words}
    named = {_key(group): group for group in groups}
    usual = set(map(_key, known))
    found, others = [], {}
    for place, cells in _further_columns(table):
        own = " ".join(heading_words(table.header[place]))
        words = Counter(word for cell in cells for word in GroupColumn(place, own).words(cell))
        if words.keys() <= YES | NO:
            if own in homes or own in groups:
                found.append(GroupColumn(place, homes.get(own, own), own))
        elif _key(own) in named:
            found.append(GroupColumn(place, named[_key(own)]))
        elif not any(map(_NOT_VISIBLE.fullmatch, own.split()[-1:])):
            others[place] = own, words
    taken = {column.group for column in found if not column.flag}
    for place, (own, words) in others.items():
        [(home, votes)] = Counter(map(homes.get, words.elements())).most_common(1)
        is_known = home is not None and 2 * votes > words.total()
        if groups and home and is_known and home not in taken:
            found.append(GroupColumn(place, home))
        elif not groups and own and (is_known or _is_categorical(words, _key(own) in usual)):
            found.append(GroupColumn(place, own))
    return sorted(found, key=lambda column: column.place)


def _further_columns(table: Table) -> Iterator[tuple[int, list[str]]]:
    for place in sorted(set(range(len(table.header))) - set(table.columns.values())):
        if cells := [text for _, row in table.rows if (text := text_of(row[place]))]:
            yield place, cells


def _key(name: str) -> str:
    """One spelling for "Colors" and "colour", and for "neck_line" and "neckline"."""
    return re.sub(r"[\W_]", "", name).replace("colour", "color").removesuffix("s")


def _is_categorical(words: Counter[str], has_usual_heading: bool) -> bool:
    """Sizes such as M and XL, and anything with a digit, cannot be seen in a photo."""
    plain = sum(
        count
        for word, count in words.items()
        if len(word.split()) <= _LONGEST_VALUE and not re.search(r"\d|^x*[sml]$", word)
    )
    if has_usual_heading:
        return 2 * plain > words.total()
    return len(words) <= min(_MOST_VALUES, words.total() / 2) and plain >= 0.9 * words.total()
