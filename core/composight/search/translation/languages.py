"""Each language's words of grammar, and the endings of its nouns and adjectives."""

import re
from dataclasses import dataclass
from functools import cached_property

from composight.search.text.name_finder import fold

Endings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Language:
    """`words` has, for an English word of grammar, those of this language. "" is for fillers.

    An ending is as typed, with what the dictionary's form has in its place. `links` join two
    nouns into one name.
    """

    code: str
    words: dict[str, str]
    plurals: Endings
    agreements: Endings = ()
    adjectives_follow: bool = True
    links: tuple[str, ...] = ()

    @cached_property
    def grammar(self) -> dict[str, str]:
        return {fold(own): english for english, all in self.words.items() for own in all.split()}

    def singulars(self, word: str) -> list[str]:
        return _bases(word, self.plurals)

    def masculines(self, word: str) -> list[str]:
        return [
            base for each in (word, *self.singulars(word)) for base in _bases(each, self.agreements)
        ]


def _bases(word: str, endings: Endings) -> list[str]:
    bases = [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]
    return [base for base in bases if len(base) > 2]


def _endings(text: str) -> Endings:
    return tuple((old, new) for old, new in re.findall(r"(\w+)>(\w*)", text))


ENGLISH = Language("en", {}, _endings("s> es> ies>y"), adjectives_follow=False)
SPANISH = Language(
    "es",
    {
        "": "el la los las lo yo me mi quiero busco necesito buscar muestra muéstrame que sea sean "
        "es son tenga color colores foto fotos imagen algo muy hecho hecha",
        "a": "un una unos unas",
        "and": "y e",
        "or": "o u",
        "but": "pero sino",
        "of": "de del",
        "with": "con a",
        "for": "para",
        "in": "en",
        "on": "sobre encima",
        "under": "bajo debajo",
        "near": "cerca junto al",
        "wearing": "llevando vistiendo",
        "not": "no nada",
        "without": "sin",
        "except": "excepto salvo menos",
        "nor": "ni",
    },
    _endings("s> es> ces>z"),
    _endings("a>o"),
    links=("de", "para"),
)
PORTUGUESE = Language(
    "pt",
    {
        "": "o a os as eu me meu minha quero procuro preciso mostre que seja são tenha cor cores "
        "foto fotos imagem algo muito feito feita",
        "a": "um uma uns umas",
        "and": "e",
        "or": "ou",
        "but": "mas",
        "of": "de do da dos das",
        "with": "com",
        "for": "para pra",
        "in": "em num numa",
        "on": "no na nos nas sobre",
        "under": "sob debaixo embaixo",
        "near": "perto ao",
        "wearing": "usando vestindo",
        "not": "não nada",
        "without": "sem",
        "except": "exceto excepto menos",
        "nor": "nem",
    },
    _endings("s> es> oes>ao aes>ao ns>m is>l"),
    _endings("a>o"),
    links=("de", "para"),
)
FRENCH = Language(
    "fr",
    {
        "": "le la les l' je j' moi mon ma mes ne n' veux voudrais cherche montrez qui soit est "
        "sont couleur coloris photo photos image très",
        "a": "un une des",
        "and": "et",
        "or": "ou",
        "but": "mais",
        "of": "de du d' en",
        "with": "avec à au aux",
        "for": "pour",
        "in": "dans",
        "on": "sur",
        "under": "sous",
        "near": "près devant",
        "wearing": "portant",
        "not": "pas non aucun aucune",
        "without": "sans",
        "except": "sauf excepté hormis",
        "nor": "ni",
    },
    _endings("s> x> aux>al"),
    _endings("e> lle>l nne>n tte>t che>c ve>f euse>eux"),
    links=("de", "à"),
)
GERMAN = Language(
    "de",
    {
        "": "der die das den dem des ich mir mein meine will möchte suche brauche zeig zeige bitte "
        "ist sind sein soll farbe foto fotos bild bilder etwas sehr alles",
        "a": "ein eine einen einem einer eines",
        "and": "und",
        "or": "oder",
        "but": "aber sondern",
        "of": "aus von vom",
        "with": "mit",
        "for": "für fuer",
        "in": "in im",
        "on": "auf an am",
        "under": "unter",
        "near": "neben bei beim vor",
        "not": "nicht nichts kein keine keinen keinem keiner keines",
        "without": "ohne",
        "except": "außer ausgenommen",
        "neither": "weder",
        "nor": "noch",
    },
    _endings("n> e> en> er> s> ern>"),
    _endings("e> er> es> en> em>"),
    adjectives_follow=False,
)
FOREIGN = (SPANISH, PORTUGUESE, FRENCH, GERMAN)
"""In the order in which a tie is settled."""
