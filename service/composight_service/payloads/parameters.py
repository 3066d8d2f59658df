"""Names the parameters in a search's URL that had no effect."""

import difflib
import json
from collections.abc import Collection

from fastapi import Request

_MOST_NAMED = 20
# What other search engines call them.
_KNOWN_AS = {
    **dict.fromkeys(("page", "from", "start", "skip"), "offset"),
    **dict.fromkeys(("limit", "per_page", "page_size", "hitsPerPage", "k", "n"), "top_k"),
    **dict.fromkeys(("query", "text", "search"), "q"),
    **dict.fromkeys(("order", "order_by", "sort_by"), "sort"),
    "distinct": "group_by",
}


def ignored_parameters(request: Request, known: Collection[str]) -> list[str]:
    """A sentence for each. With none `known`, the route reads its body alone."""
    unknown = [name[:80] for name in request.query_params if name not in known][:_MOST_NAMED]
    return [f"The parameter {name!r} was ignored. {_advice(name, known)}" for name in unknown]


def _advice(name: str, known: Collection[str]) -> str:
    if not known:
        return "This route reads only the JSON body."
    if meant := _KNOWN_AS.get(name) or next(
        iter(difflib.get_close_matches(name, known, 1, 0.8)), 0
    ):
        return f"Use `{meant}`."
    return f"To filter on that field, use filter={json.dumps({'metadata': {name: '...'}})}."
