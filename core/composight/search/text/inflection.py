"""Other English forms of a name.

They are only looked up, never shown, so a form that is no word does no harm. That lets a few
rules do the work of an inflection library, which takes seconds to import.
"""

import re

_PLURALS = (
    ("", "s"),
    ("s", "ses"),
    ("x", "xes"),
    ("z", "zes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("o", "oes"),
    ("y", "ies"),
    ("li", "lies"),
    ("f", "ves"),
    ("fe", "ves"),
    ("us", "i"),
    ("man", "men"),
    ("child", "children"),
    ("person", "people"),
    ("foot", "feet"),
    ("tooth", "teeth"),
    ("goose", "geese"),
    ("mouse", "mice"),
    ("ox", "oxen"),
)
# Words that the rules reach from a name ("shorts", "closed"), but that mean something else.
_FALSE_FRIENDS = {"short", "glass", "close", "tight", "flat", "use", "uses", "news"}


def object_forms(name: str) -> set[str]:
    """The name with its first or last word in the other number, as in "sport shoe"."""
    first, *rest = name.split(" ")
    if not rest:
        return _numbers(name) - _FALSE_FRIENDS
    *middle, last = rest
    return {" ".join((a, *middle, b)) for a in _numbers(first) for b in _numbers(last)}


def _numbers(word: str) -> set[str]:
    return {word} | {
        word.removesuffix(old) + new
        for pair in _PLURALS
        for old, new in (pair, pair[::-1])
        if word.endswith(old) and (len(new) >= len(old) or len(word) > 3)
    }


def attribute_forms(name: str) -> set[str]:
    """Such as "men" for "men's", "stripes" for "striped", and "polka dots"."""
    if possessive := re.fullmatch(r"(.+)'s?", name):
        stems = {possessive[1], possessive[1].removesuffix("s")}
    elif name.endswith("ed") and len(name) > 5:
        stems = {name[:-1], name[:-2], re.sub(r"(.)\1$", r"\1", name[:-2])}
    else:
        stems = {name}
    return (stems | {f"{stem}s" for stem in stems}) - _FALSE_FRIENDS
