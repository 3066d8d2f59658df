"""From a ranking to a page of it, and to the set of its matches."""

from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight_index.engines.ranking import Matching
from composight_index.search.groups import first_of_each
from composight_index.search.rankers.ranker import Ranker
from composight_index.search.rankers.sorting import Sorted
from composight_index.search.results import MAX_DEPTH, Window
from composight_index.search.scope import Scope


@dataclass(frozen=True)
class Listing:
    """The `rows` of the page with their `scores`, and all of the `matches`."""

    rows: Ints
    scores: Floats
    more: bool
    matches: Matching


def list_page(scope: Scope, ranker: Ranker, keep: Bools, window: Window, least: float) -> Listing:
    """`least` is the score of a match. A sort orders the matches, and lists nothing else."""
    matches, best, count = None, ranker.best, window.end + 1
    if window.sort:
        matches = ranker.matching(least, keep)
        order, keep = Sorted(scope, window.sort, matches.rows), scope.rows.flags(matches.rows)

        def best(count: int, keep: Bools) -> tuple[Ints, Floats]:
            rows = order.first(count, keep)
            return rows, np.full(len(rows), np.inf, np.float32)

    if window.group_by:
        rows, scores = first_of_each(best, scope.rows, window.group_by, count, keep)
    else:
        rows, scores = best(count, keep)
    matched = scores >= np.float64(least)
    if matches is None:
        ended = not window.group_by and np.count_nonzero(matched) < count
        matches = Matching(np.sort(rows[matched])) if ended else ranker.matching(least, keep)
        if not ended:  # What the page shows as a match is one, whatever an estimate says.
            matches = matches._replace(rows=_with(matches.rows, rows[matched]))
    if window.min_score is not None:
        rows, scores = rows[matched], scores[matched]
    page = slice(window.offset, window.end)
    shown = ranker.scores(rows[page]) if window.sort else scores[page]
    return Listing(rows[page], shown, len(rows) > window.end and window.end < MAX_DEPTH, matches)


def _with(ordered: Ints, more: Ints) -> Ints:
    more = np.sort(more)
    new = more[ordered.searchsorted(more) == ordered.searchsorted(more, "right")]
    return np.insert(ordered, ordered.searchsorted(new), new) if len(new) else ordered
