"""What users add to the model's words: compositions, new words, and rules for pairs."""

from collections.abc import Iterable
from functools import partial

from composight.model.lexicon import word_prompts
from composight.vocabulary import Kind, normalise
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord, Customisation, PairRule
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
        # Read first, since a stored word that cannot be read would stop every later start.
        recognizer.model.read_once(word_prompts(word))
        with self._active.customising():
            save_entry(self._database, word)
        return word

    def remove(self, name: str, kind: Kind) -> None:
        with self._active.customising():
            remove_entry(self._database, AddedWord(normalise(name), kind), name)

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
