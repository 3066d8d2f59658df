"""Cuts the terms of a query into one phrase for each thing that it asks for."""

from dataclasses import dataclass, field

from composight.search.text.grammar import ADJECTIVE_ENDINGS, ARTICLES, BREAKS, GRAMMAR, Term

_JOINS = {"and", ","}
# After these, bare unknown words describe the thing before: "dress with pockets", "made of tweed".
_DESCRIBING = {"with", "of", "in", "from", "but", "to", "or"}


@dataclass
class _Run:
    """The places of terms with nothing but fillers between them. `link` is the break before."""

    link: str = ""
    article: bool = False
    places: list[int] = field(default_factory=list)


def split_phrases(terms: list[Term]) -> list[list[int]]:
    """The places of each thing's terms, without the words of grammar."""
    runs = _runs(terms)
    phrases: list[list[int]] = []
    waiting: list[int] = []
    for number, run in enumerate(runs):
        following = runs[number + 1] if number + 1 < len(runs) else None
        if phrases and not waiting and run.link == "or":
            phrases[-1] += run.places
        elif _is_thing(terms, run, following):
            phrases.append(waiting + run.places)
            waiting = []
        elif phrases and not waiting and not _leads_on(runs[number:], terms):
            phrases[-1] += run.places
        else:
            waiting += run.places
    if phrases:
        phrases[-1] += waiting
    return phrases or [waiting]


def _runs(terms: list[Term]) -> list[_Run]:
    runs = [_Run()]
    for place, term in enumerate(terms):
        run = runs[-1]
        if term.name or term.text not in GRAMMAR:
            if _begins_another(terms, run.places, place):
                runs.append(_Run())
            runs[-1].places.append(place)
        elif term.text in BREAKS:
            runs.append(_Run(term.text if run.places or run.link not in _JOINS else run.link))
        elif term.text in ARTICLES:
            if run.places:
                runs.append(_Run())
            runs[-1].article = True
    return [run for run in runs if run.places]


def _begins_another(terms: list[Term], before: list[int], place: int) -> bool:
    """As in "white shirt black trousers" and "dog chasing cat", but not "dog bed" or "bag red"."""
    if not any(terms[i].only_object for i in before):
        return False
    last = terms[before[-1]]
    after_verb = not last.name and last.text.endswith("ing")
    if not (after_verb or (last.object and terms[place].attribute)):
        return False
    for term in terms[place:]:
        if term.only_object:
            return True
        if not term.name and term.text in GRAMMAR:
            break
    return False


def _is_thing(terms: list[Term], run: _Run, following: _Run | None) -> bool:
    own = [terms[i] for i in run.places]
    if any(term.only_object for term in own):
        return True
    last, link = own[-1], following.link if following else None
    if last.name:  # "Orange" is a fruit in "an orange", and a colour in "orange and red shirt".
        return bool(last.object) and (run.article or (not run.link and link not in (*_JOINS, "or")))
    if link == "of" or (len(own) == 1 and not run.article and last.text.endswith("ing")):
        return False
    if link in _JOINS and not run.article and last.text.endswith(ADJECTIVE_ENDINGS):
        return following is not None and following.article
    return run.article or run.link not in _DESCRIBING or any(term.attribute for term in own)


def _leads_on(runs: list[_Run], terms: list[Term]) -> bool:
    """Whether words without a thing belong to the next one, as in "hat and black and red dress"."""
    if len(runs) > 1 and runs[1].link == "of":
        return True
    for run in runs[1:]:
        if run.link not in (*_JOINS, "or") or run.article:
            return False
        if any(terms[i].only_object for i in run.places):
            return runs[0].link not in _DESCRIBING and bool(terms[run.places[0]].attribute)
    return False
