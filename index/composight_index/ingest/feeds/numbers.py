"""Numbers as spreadsheets write them: 1,299.50 and 1.299,50 €."""

import math
import re
from dataclasses import dataclass
from typing import Literal

Mark = Literal[".", ","]
"""The decimal mark."""
MARKS: tuple[Mark, ...] = (".", ",")

_EXACT_DIGITS = 15
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＄￥", "0123456789.,-$¥")
_SYMBOL = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₫₴]"
_CURRENCY = rf"{_SYMBOL}|[A-Z]{{3}}|(?i:eur|euros?|usd|gbp|kr\.?|zł|kč|fr\.|rs\.?)"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>{_CURRENCY})?\s*(?P<late_sign>[-−]?)"
    rf"(?P<digits>[.,]?[0-9][0-9.,'’\s]*?)(?:[.,]-+|(?P<power>[eE][-+][0-9]{{1,2}}))?"
    rf"\s*(?P<after>{_CURRENCY})?"
)
_FORMS = {
    mark: re.compile(
        rf"(0?|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{other}'’\s][0-9]{{2,3}})*[{other}'’\s][0-9]{{3}})"
        rf"(?:[{mark}]([0-9]+))?"
    )
    for mark, other in (MARKS, MARKS[::-1])
}


@dataclass(frozen=True, slots=True)
class Amount:
    """`readings` has the value under each decimal mark that the text allows."""

    readings: dict[Mark, int | float]
    currency: str | None = None

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    @property
    def has_symbol(self) -> bool:
        """Letters beside a number are as likely to be part of a code."""
        return bool(self.currency and re.fullmatch(_SYMBOL, self.currency))


def read_amount(text: str) -> Amount | None:
    """None for what is no number, or would lose a digit as one: 007, or a card number."""
    if not (found := _AMOUNT.fullmatch(text := text.translate(_FULL_WIDTH))):
        return None
    readings: dict[Mark, int | float] = {}
    for mark, form in _FORMS.items():
        if parts := form.fullmatch(found["digits"]):
            whole = re.sub("[^0-9]", "", parts[1]) or "0"
            sign = "-" if found["late_sign"] or found["sign"] in ("-", "−") else ""
            value = float(f"{sign}{whole}.{parts[2] or 0}{found['power'] or ''}")
            if math.fabs(value) < 10**_EXACT_DIGITS:
                readings[mark] = int(value) if value.is_integer() else value
    if len(readings) > 1 and found["before"] in ("$", "US$", "£", "¥", "₹") and "," in text:
        del readings[","]  # Those who write $1,299 mean over a thousand.
    return Amount(readings, found["before"] or found["after"]) if readings else None
