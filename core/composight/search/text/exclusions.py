"""Finds what a query excludes. Where a negation may be part of a name, its words are kept."""

from composight.search.text.grammar import (
    ADJECTIVE_ENDINGS,
    ARTICLES,
    FILLERS,
    LACKS,
    NEGATIONS,
    PREFIX_NEGATIONS,
    Term,
    grammar_at,
    unknown_at,
)

_SKIPPED = FILLERS | {"in", "of", "on", "from", "with"}


def take_exclusions(terms: list[Term]) -> tuple[list[Term], list[tuple[int, str]]]:
    """The other terms, and each excluded name with the place among those where it stood."""
    kept: list[Term] = []
    excluded: list[tuple[int, str]] = []
    i = 0
    while i < len(terms):
        negation = grammar_at(terms, i)
        if negation is None or negation not in NEGATIONS:
            if terms[i].attribute and unknown_at(terms, i + 1) and terms[i + 1].text == "free":
                excluded.append((len(kept), terms[i].name or ""))
                i += 1
            else:
                kept.append(terms[i])
            i += 1
            continue
        if length := _name_length(terms, i, kept):
            kept.append(Term(" ".join(term.text for term in terms[i : i + length])))
            i += length
            continue
        whole = negation in LACKS and any(term.object for term in kept)
        names, i = _negated(terms, i + 1, whole=whole, single=negation in PREFIX_NEGATIONS)
        if negation not in PREFIX_NEGATIONS:
            more, i = _listed(terms, i, negation, whole)
            names += more
        excluded += [(len(kept), name) for name in names]
    return kept, excluded


def _name_length(terms: list[Term], i: int, before: list[Term]) -> int:
    """How many terms from the negation at `i` describe a thing, as in "no show socks"; or 0."""
    negation, following = terms[i].text, grammar_at(terms, i + 1)
    if negation not in ("no", "non", "not") or following == "":
        return 0
    if following is not None:
        return 2 * (negation != "not" and following in FILLERS - ARTICLES - {"any"})
    word, named = terms[i + 1], any(term.object for term in before)
    if word.attribute:
        return 0
    if negation == "no" and word.text[0].isdigit():  # "Chanel no 5"
        return 2
    if word.object and negation != "non" and not named and unknown_at(terms, i - 1):
        return int(grammar_at(terms, i + 2) != "or")  # "Forget me not flowers", "Dr No poster"
    if word.object and negation == "not" and not named and grammar_at(terms, i - 1) == "me":
        return int(unknown_at(terms, i - 2))
    if negation == "not" or (word.unknown and word.text.endswith((*ADJECTIVE_ENDINGS, "al"))):
        return 0
    leads = grammar_at(terms, i + 2) is None and not named and not word.text.endswith("s")
    return 2 * (leads or (negation == "non" and word.unknown))


def _listed(terms: list[Term], i: int, negation: str, whole: bool) -> tuple[list[str], int]:
    """A comma carries a negation on only in a list that is closed: "not red, blue or pink"."""
    closed: list[str] = []
    waiting: list[str] = []
    ahead = i
    while True:
        if (link := grammar_at(terms, ahead)) == "," and grammar_at(terms, ahead + 1) == "or":
            link, ahead = "or", ahead + 1
        if link not in ("or", ",") and (link != "and" or negation == "not"):
            return closed, i
        names, ahead = _negated(terms, ahead + 1, whole=whole, single=False)
        if not names:
            return closed, i
        waiting += names
        if link != ",":
            closed, waiting, i = closed + waiting, [], ahead


def _negated(terms: list[Term], i: int, *, whole: bool, single: bool) -> tuple[list[str], int]:
    """What a negation just before `i` excludes, and the place where it ends."""
    while grammar_at(terms, i) in _SKIPPED:
        i += 1
    if grammar_at(terms, i) is not None:
        return [], i
    end = i + 1
    while not single and grammar_at(terms, end) is None:
        if not (whole or (unknown_at(terms, i) and unknown_at(terms, end))):
            break
        end += 1
    run = terms[i:end]
    if len(run) == 1 or all(term.attribute for term in run):
        return [term.name or term.text for term in run], end
    return [" ".join(term.text for term in run)], end
