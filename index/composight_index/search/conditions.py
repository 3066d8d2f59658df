"""A filter's condition on one metadata field."""

import math
import operator
from collections.abc import Callable, Mapping

import numpy as np

from composight.arrays import Bools
from composight.errors import InvalidInputError
from composight_index.engines.filtering.field import Field
from composight_index.engines.filtering.values import encode

MAX_CHOICES = 1000

Condition = Callable[[Field], Bools]
_LIMITS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}


def read_condition(name: str, given: object, *, negated: bool = False) -> Condition:
    """From a value, a list of which one must match, or an object of tests that must all hold."""
    if not isinstance(given, Mapping):
        return _one_of(name, given)
    if not given or (unknown := given.keys() - {*_LIMITS, "not", "exists"}):
        fault = f"has the unknown test {str(min(unknown))[:40]!r}" if given else "has no test"
        raise _refusal(name, f"{fault}; the tests are gte, gt, lte, lt, not and exists")
    tests: list[Condition] = []
    if limits := {test: _limit(name, test, given[test]) for test in _LIMITS if test in given}:
        tests.append(lambda field: _within(field, limits))
    if "not" in given:
        if negated:
            raise _refusal(name, "has a `not` inside a `not`; leave both out")
        opposite = read_condition(name, given["not"], negated=True)
        tests.append(lambda field: ~opposite(field))
    if "exists" in given:
        if not isinstance(wanted := given["exists"], bool):
            raise _refusal(name, "needs true or false for `exists`")
        tests.append(lambda field: field.present == wanted)
    return lambda field: np.logical_and.reduce([test(field) for test in tests])


def _one_of(name: str, given: object) -> Condition:
    values = list(given) if isinstance(given, list | tuple) else [given]
    if not 1 <= len(values) <= MAX_CHOICES:
        raise _refusal(name, f"lists {len(values):,} values; a list has 1 to {MAX_CHOICES:,}")
    if not all(map(_is_plain, values)):
        raise _refusal(name, "must be a text, number, true, false or null, or a list of those")
    codes = np.array([encode(value)[0] for value in values], np.int64)
    if len(codes) == 1:
        return lambda field: field.having(field.codes == codes[0])
    return lambda field: field.having(np.isin(field.codes, codes, kind="sort"))


def _is_plain(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, str | int)


def _limit(name: str, test: str, value: object) -> float:
    if not _is_plain(value) or math.isnan(place := encode(value)[1]):
        raise _refusal(name, f"needs a number or an ISO date for `{test}`, not {repr(value)[:40]}")
    return place


def _within(field: Field, limits: Mapping[str, float]) -> Bools:
    """In a list, one and the same member must be within all of the limits."""
    tests = [_LIMITS[test](field.places, limit) for test, limit in limits.items()]
    return field.having(np.logical_and.reduce(tests))


def _refusal(name: str, fault: str) -> InvalidInputError:
    return InvalidInputError(f"The filter on {name[:80]!r} {fault}.")
