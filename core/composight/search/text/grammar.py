"""The English words that give a query its shape, and name nothing."""

from dataclasses import dataclass

PREFIX_NEGATIONS = {"-", "non"}
LACKS = {"without", "no"}
NEGATIONS = {"not", "neither", "nor", "except", "excluding", "exclude", "minus", "avoid", "nothing"}
NEGATIONS |= {"isn't", "aren't", "isnt", "arent"} | PREFIX_NEGATIONS | LACKS
PREPOSITIONS = {"with", "of", "in", "on", "at", "by", "near", "under", "over", "behind", "beside"}
PREPOSITIONS |= {"inside", "from", "to", "wearing", "holding"}
BREAKS = PREPOSITIONS | {"and", "or", "but", ","}
ARTICLES = {"a", "an", "the", "some", "my"}
FILLERS = ARTICLES | {"this", "that", "these", "those", "any", "all", "me", "i", "i'm", "i'd", "it"}
FILLERS |= {"is", "are", "which", "has", "have", "for", "as", "like", "made", "same", "instead"}
FILLERS |= {"show", "find", "search", "want", "need", "looking", "please", "would", "do", "does"}
FILLERS |= {"anything", "something", "everything", "only", "either", "also", "too", "both", "am"}
FILLERS |= {"colour", "color", "coloured", "colored", "be", "should", "must"}
GRAMMAR = NEGATIONS | BREAKS | FILLERS
ADJECTIVE_ENDINGS = ("y", "ed", "ish", "ful", "less", "ive", "ous", "ic")

# Fillers before "of", even in a vocabulary that has them as objects.
_FRAMES = {"photo", "photos", "photograph", "photographs", "picture", "pictures", "pic", "pics"}
_FRAMES |= {"image", "images", "pair", "pairs"}
_WISHES = ("want", "like", "need", "show", "have", "include", "give", "wear")
# Negations only before a name: "I hate Mondays" may be printed on a mug.
_DISLIKES = {"never", "hate", "dislike", "don't", "dont", "shouldn't", "mustn't", "can't"}
_IDIOMS: dict[tuple[str, ...], str] = {
    **{(no, wish): "not" for no in ("don't", "dont", "doesn't", "doesnt") for wish in _WISHES},
    **{(word, "but"): "except" for word in ("anything", "everything", "all")},
    ("other", "than"): "except",
    ("apart", "from"): "except",
    ("rather", "than"): "not",
    ("instead", "of"): "not",
    ("nothing", "but"): "only",
    ("not", "only"): "only",
    ("not", "just"): "only",
    ("not", "very"): "not",
    ("can", "you"): "please",
    ("do", "you"): "please",
    ("not", "interested"): "not",
    ("not", "wear"): "not",
    ("and", "or"): "or",
    ("and", "or", "or"): "or",  # "and/or"
    ("on", "top", "of"): "on",
    ("in", "front", "of"): "near",
    ("next", "to"): "near",
}


@dataclass(frozen=True, slots=True)
class Term:
    """`text` is as typed. A term with neither name is a word of grammar or an unknown one.

    `choices` has each attribute of "red or blue".
    """

    text: str
    attribute: str | None = None
    object: str | None = None
    choices: tuple[str, ...] = ()

    @property
    def name(self) -> str | None:
        return self.attribute or self.object

    @property
    def only_object(self) -> bool:
        return self.object is not None and self.attribute is None

    @property
    def unknown(self) -> bool:
        return not self.name and self.text not in GRAMMAR


def grammar_at(terms: list[Term], i: int) -> str | None:
    """The word of grammar at this place, "" beyond either end, and None for any other term."""
    if not 0 <= i < len(terms):
        return ""
    return terms[i].text if not terms[i].name and terms[i].text in GRAMMAR else None


def unknown_at(terms: list[Term], i: int) -> bool:
    return 0 <= i < len(terms) and terms[i].unknown


def plain_terms(terms: list[Term]) -> list[Term]:
    """Without "photo of", and with one word of grammar for an idiom such as "don't want"."""
    kept, i = [], 0
    while i < len(terms):
        term, ahead = terms[i], tuple(each.text for each in terms[i : i + 3])
        if idiom := next((each for each in (ahead, ahead[:2]) if each in _IDIOMS), None):
            kept.append(Term(_IDIOMS[idiom]))
            i += len(idiom)
            continue
        if term.text in _DISLIKES and not term.name and _is_name_next(terms, i):
            term = Term("not")
        after = grammar_at(terms, i + 1)
        if term.text not in _FRAMES or (after != "of" and (term.name or after is None)):
            kept.append(term)
        i += 1
    return kept


def _is_name_next(terms: list[Term], i: int) -> bool:
    following = (term for term in terms[i + 1 :] if term.name or term.text not in FILLERS)
    return next(following, Term("")).name is not None
