"""Finds limits on the price, such as "under $50" and "entre 20 y 40 euros"."""

import re
from dataclasses import replace

from composight.errors import QueryError
from composight.search.query import PriceRange

_AROUND = 0.2
"""How far a price that is "about" another may be from it."""

_SIGN = r"(?:(?:us|r|a|c)?\$|[€£¥₹]|\b(?:usd|eur|gbp|inr|chf|brl|rs\.?)(?![a-z]))"
_CURRENCY = (
    r"(?:[$€£¥₹]|(?:d[oó]ll?are?s?|bucks|euros?|pounds?(?! of)|quid|rupees?|yen|pesos|reais|"
    r"francs?|franken|usd|eur|gbp|inr|chf|brl|rs)\b)"
)
_SPELT = {"five": 5, "ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40}
_SPELT |= {"fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SPELT |= {"a hundred": 100, "one hundred": 100, "two hundred": 200, "five hundred": 500}
_SPELT |= {"a thousand": 1000} | {f"{tens} five": n + 5 for tens, n in _SPELT.items() if n > 15}
_NUMBER = (
    r"(?:\d{1,3}(?:,\d\d)*(?:[., ]\d{3}(?!\d)){1,3}(?:[.,]\d\d?)?|\d{1,12}(?:[.,]\d\d?)?)"
    r"(?![.,]?\d)(?:k\b)?|\b(?:" + "|".join(sorted(_SPELT, key=len, reverse=True)) + r")\b"
)
_LIMITS = {
    "lt": "under|below|less than|less then|cheaper than|lower than|<|menos de|menos que|"
    "por debajo de|debajo de|unter|weniger als|billiger als|günstiger als|moins de|"
    "en dessous de|abaixo de",
    "lte": r"up to|upto|at most|max\.?|maximum(?: of)?|within|budget(?: of| is)?|<=|≤|"
    "(?:not?|nothing) (?:more than|over|above)|hasta|no m[aá]s de|m[aá]ximo(?: de)?|no m[aá]ximo|"
    "bis(?: zu)?|höchstens|maximal|nicht (?:mehr als|über)|jusqu'[aà]|au plus|pas plus de|at[eé]",
    "gt": "over|above|more than|more then|higher than|greater than|>|m[aá]s de|por encima de|"
    "über|ueber|mehr als|plus de|au[- ]dessus de|mais de|acima de",
    "gte": r"from|at least|min\.?|minimum(?: of)?|starting (?:at|from)|>=|≥|desde|al menos|"
    "not? (?:less than|under|below)|m[ií]nimo|ab|mindestens|[aà] partir de|au moins|pelo menos",
    "around": "around|about|approx\\.?|approximately|roughly|~|alrededor de|cerca de|unos|"
    r"etwa|ca\.?|um die|environ|autour de",
}
_AFTER = {
    "lte": "(?:or|and|&) (?:less|under|below|cheaper|lower)|max(?:imum)?|at most|tops|budget|"
    "o menos|ou menos|ou moins|oder weniger",
    "gte": r"(?:or|and|&) (?:more|over|above|up|higher)|\+|min(?:imum)?|o m[aá]s|ou mais|ou plus|"
    "oder mehr",
}
_PRICE = r"(?:price[ds]?|cost(?:s|ing)?|precio|preis|prix|pre[cç]o)"
_LEAD = rf"(?:(?:(?:for|at|por|für|pour|à|a|de|that) )?(?:(?P<price>{_PRICE}):? ?(?:is |range )?)?)"
_START = r"(?:(?<![\w$€£¥₹.'-])|(?=[<>≤≥]))"


def _amount(name: str) -> str:
    return rf"(?:{_SIGN} ?)?(?P<{name}>{_NUMBER})(?: ?{_CURRENCY}|(?![^\W\d]))"


def _one_of(phrases: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{each})" for name, each in phrases.items())


_BETWEEN = re.compile(
    rf"{_START}{_LEAD}(?:(?:(?P<word>between|entre|zwischen)|from|von|desde) )?{_amount('low')}"
    rf"(?: ?[-–—] ?| (?:to|a|à|bis|hasta|at[eé]|(?(word)(?:and|&|y|e|et|und)|(?!))) )"
    + _amount("high")
)
_BEFORE = re.compile(rf"{_START}{_LEAD}(?:{_one_of(_LIMITS)}) ?{_amount('amount')}")
_BEHIND = re.compile(
    rf"{_START}{_LEAD}{_amount('amount')} ?(?:{_one_of(_AFTER)})(?! ?[\w$€£]*\d|\w)"
)
_FOR = re.compile(rf"\b(?P<lte>for|por|für|pour) {_amount('amount')}")
_ANY_NUMBER = re.compile("|".join([r"\d", *_SPELT]))
_MONEY = re.compile(f"{_SIGN}|{_CURRENCY}")
# Without a currency, a number is a price only after these: not in "kids under 5" or "over 2 kg".
_PLAIN_LIMIT = re.compile(
    r"under|below|less|cheaper|over|above|more|up ?to|between|budget|[<>≤≥]|menos|debajo|m[aá]s |"
    r"hasta|entre|unter|bis|über|zwischen|moins|plus de|jusqu|abaixo|acima|at[eé] "
)
_NOT_PRICED = re.compile(
    r"\b(?:kids?|child(?:ren)?|bab(?:y|ies)|boys?|girls?|toddlers?|teens?|(?:wo)?m[ae]n|people|"
    r"aged?|sizes?|length|width|weight|niños|kinder|enfants|crianças) $"
)
_ENDS = re.compile(r"\s*(?:$|[,;.!?)]|-\w|(?:in|for|with|without|and|but|not|no|only|please)\b)")


def take_price(text: str) -> tuple[PriceRange | None, str]:
    """The limits in a normalised text, and the text without them."""
    if not _ANY_NUMBER.search(text):
        return None, text
    price = PriceRange()

    def take(found: re.Match[str]) -> str:
        nonlocal price
        if not _is_price(found):
            return found[0]
        price = replace(price, **_limits(found.groupdict()))
        return " "

    for pattern in (_BETWEEN, _BEFORE, _BEHIND, _FOR):
        text = pattern.sub(take, text)
    if price == PriceRange():
        return None, text
    low, high = max(price.gt or 0, price.gte or 0), price.lte if price.lt is None else price.lt
    if high is not None and low > high:
        raise QueryError(f"No price is both over {low:g} and under {high:g}.")
    return price, " ".join(text.split())


def _is_price(found: re.Match[str]) -> bool:
    if _MONEY.search(found[0]) or found.groupdict().get("price"):
        return True
    before, after = found.string[: found.start()], found.string[found.end() :]
    plain = found.re in (_BETWEEN, _BEFORE) and _PLAIN_LIMIT.search(found[0])
    return bool(plain and _ENDS.match(after) and not _NOT_PRICED.search(before))


def _limits(parts: dict[str, str | None]) -> dict[str, float]:
    if (low := parts.get("low")) and (high := parts["high"]):
        return dict(zip(("gte", "lte"), sorted((_number(low), _number(high))), strict=True))
    amount = _number(parts["amount"] or "")
    if parts.get("around"):
        return {"gte": round(amount * (1 - _AROUND), 2), "lte": round(amount * (1 + _AROUND), 2)}
    return {name: amount for name in _LIMITS if parts.get(name)}


def _number(text: str) -> float:
    """A mark before the last one or two digits is the decimal one. Any other groups thousands."""
    if text in _SPELT:
        return float(_SPELT[text])
    whole, *fraction = re.split(r"[.,](?=\d\d?$)", text.removesuffix("k"))
    number = float(".".join([re.sub(r"\D", "", whole), *fraction]))
    return round(number * 1000, 2) if text.endswith("k") else number
