"""What users add to the model's words: compositions, new words, aliases, and rules for pairs."""

from collections.abc import Iterable
from functools import partial

from composight.errors import ConflictError, InvalidInputError, UnknownWordError
from composight.model.lexicon import MAX_NAME_LENGTH, word_prompts
from composight.search.query import Query
from composight.vocabulary import KINDS, Kind, normalise
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord, Alias, Customisation, PairRule
from composight_index.models.active_model import ActiveModel
from composight_index.storage.store import Store
from composight_index.storage.tables.customisation_table import (
    remove_entry,
    save_entry,
    stored_name,
)


class Words:
    """Each change is in the gallery's recognizer by the time that its method returns."""

    def __init__(self, store: Store, active: ActiveModel) -> None:
        self._database = store.database
        self._active = active

    @property
    def customisation(self) -> Customisation:
        """All that is stored, whether or not the active model has the words for it."""
        return self._active.refresh().recognizer.customisation

    def read(self, text: str) -> Query:
        """The text as one thing's words, read as a search reads it but without the text tower."""
        return self._active.for_search().recognizer.parser.parse_one(text)

    def save_composition(self, attributes: Iterable[str], object: str) -> Composition:
        composition = self._active.refresh().recognizer.vocabulary.composition(attributes, object)
        with self._active.customising():
            save_entry(self._database, composition)
        return composition

    def remove_composition(self, attributes: Iterable[str], object: str) -> None:
        name = partial(stored_name, self._active.view.recognizer.vocabulary)
        names = tuple(name(word, "attribute") for word in attributes)
        composition = Composition(names, name(object, "object"))
        with self._active.customising():
            remove_entry(self._database, composition, composition.label)

    def add(self, word: AddedWord) -> AddedWord:
        recognizer = self._active.refresh().recognizer
        plain = AddedWord(normalise(word.name), word.kind, normalise(word.group or "") or None)
        if plain in recognizer.customisation.words:
            return plain
        word = recognizer.check_word(word)
        if ";" in word.name:
            raise InvalidInputError(f"{word.name!r} has a ';', which parts the words of a label.")
        known = recognizer.parser.name_of(word.name, word.kind)
        if known in recognizer.vocabulary.ids(word.kind):
            raise ConflictError(f"{word.name!r} is already known, as the {word.kind} {known!r}.")
        # Read first, since a stored word that cannot be read would stop every later start.
        recognizer.model.read_once(word_prompts(word))
        with self._active.customising():
            save_entry(self._database, word)
        return word

    def remove(self, name: str, kind: Kind) -> None:
        with self._active.customising():
            remove_entry(self._database, AddedWord(normalise(name), kind), name)

    def add_alias(self, alias: str, name: str) -> Alias:
        """`name` may be a parent. An added word of that spelling gives way to the alias."""
        recognizer = self._active.refresh().recognizer
        vocabulary, own = recognizer.vocabulary, recognizer.model.vocabulary
        spelling, meant = normalise(alias), normalise(name)
        meant = meant if vocabulary.kinds(meant) else vocabulary.aliases.get(meant, meant)
        if not vocabulary.kinds(meant):
            nearest = ", ".join(recognizer.parser.nearest(meant))
            hint = f" The nearest are: {nearest}." if nearest else ""
            raise UnknownWordError(f"{name!r} is not in the vocabulary.{hint}")
        readable = any(map(str.isalnum, spelling)) and spelling.isprintable()
        if not readable or len(spelling) > MAX_NAME_LENGTH or ";" in spelling:
            raise InvalidInputError(
                f"{alias[:80]!r} cannot be an alias: it needs a letter or digit, no ';', and at "
                f"most {MAX_NAME_LENGTH} printable characters."
            )
        if spelling == meant or any(spelling in own.ids(kind) for kind in KINDS):
            raise ConflictError(f"{spelling!r} is a name of its own, so it cannot be an alias.")
        added = recognizer.customisation
        with self._active.customising():
            save_entry(self._database, entry := Alias(spelling, meant))
            for word in (each for each in added.words if each.name == spelling):
                for earlier in (each for each in added.aliases if each.name == spelling):
                    save_entry(self._database, Alias(earlier.alias, meant))
                remove_entry(self._database, word, spelling)
        return entry

    def remove_alias(self, alias: str) -> None:
        with self._active.customising():
            remove_entry(self._database, Alias(normalise(alias), ""), alias)

    def set_rule(self, attribute: str, object: str, allowed: bool) -> PairRule:
        resolve = self._active.refresh().recognizer.vocabulary.resolve
        rule = PairRule(resolve(attribute, "attribute"), resolve(object, "object"), allowed)
        with self._active.customising():
            save_entry(self._database, rule)
        return rule

    def remove_rule(self, attribute: str, object: str) -> None:
        name = partial(stored_name, self._active.view.recognizer.vocabulary)
        rule = PairRule(name(attribute, "attribute"), name(object, "object"), allowed=True)
        with self._active.customising():
            remove_entry(self._database, rule, f"{attribute} {object}")
