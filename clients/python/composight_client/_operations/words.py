"""The vocabulary, its compositions, and which of them are feasible."""

from collections.abc import Iterator
from typing import Literal

from composight_client import models
from composight_client._calls import NOTHING, Call, pages
from composight_client._operations.sender import Names, Sender, async_iterable, awaitable


class Words(Sender):
    def get_vocabulary(self) -> models.Vocabulary:
        """The attributes and objects, in their groups."""
        return self._send(Call("GET", "/v1/vocabulary", models.Vocabulary))

    def add_word(
        self, *, name: str, kind: Literal["attribute", "object"], group: str | None = None
    ) -> models.AddedWord:
        """Add an attribute or object, which the text tower reads for the model."""
        body = {"name": name, "kind": kind, "group": group}
        return self._send(Call("POST", "/v1/vocabulary/words", models.AddedWord, body=body))

    def remove_word(self, *, name: str, kind: Literal["attribute", "object"]) -> None:
        """Remove an added word."""
        body = {"name": name, "kind": kind}
        return self._send(Call("DELETE", "/v1/vocabulary/words", NOTHING, body=body))

    def read_words(self, q: str) -> models.Reading:
        """Read a text as the words of one thing, as a search would, without searching."""
        return self._send(Call("GET", "/v1/vocabulary/reading", models.Reading, {"q": q}))

    def list_aliases(self) -> models.Aliases:
        """The aliases that users added."""
        return self._send(Call("GET", "/v1/vocabulary/aliases", models.Aliases))

    def add_alias(self, *, alias: str, name: str) -> models.Alias:
        """Have one word read as another. An added word of that spelling gives way to the alias."""
        body = {"alias": alias, "name": name}
        return self._send(Call("POST", "/v1/vocabulary/aliases", models.Alias, body=body))

    def remove_alias(self, *, alias: str) -> None:
        """Remove an added alias."""
        return self._send(Call("DELETE", "/v1/vocabulary/aliases", NOTHING, body={"alias": alias}))

    def list_compositions(self, *, saved: bool | None = None) -> models.Compositions:
        """The closed world: the compositions that the model declares, and the saved ones."""
        return self._send(Call("GET", "/v1/compositions", models.Compositions, {"saved": saved}))

    def save_composition(
        self, *, attributes: Names | None = None, object: str
    ) -> models.Composition:
        """Put a composition of known words into the closed world. Saving it twice is harmless."""
        body = {"attributes": attributes, "object": object}
        return self._send(Call("POST", "/v1/compositions", models.Composition, body=body))

    def remove_composition(self, *, attributes: Names | None = None, object: str) -> None:
        """Remove a saved composition."""
        body = {"attributes": attributes, "object": object}
        return self._send(Call("DELETE", "/v1/compositions", NOTHING, body=body))

    def get_feasibility(
        self,
        *,
        attribute: str | None = None,
        object: str | None = None,
        limit: int = 1000,
        offset: int = 0,
    ) -> models.Feasibility:
        """How plausible each attribute is with an object, or each object with an attribute."""
        query = {"attribute": attribute, "object": object, "limit": limit, "offset": offset}
        return self._send(Call("GET", "/v1/feasibility", models.Feasibility, query))

    def iter_feasibility(
        self, *, attribute: str | None = None, object: str | None = None, page_size: int = 100
    ) -> Iterator[models.Pair]:
        """Every pair of `get_feasibility`. Each page is fetched when it is reached."""
        query = {"attribute": attribute, "object": object, "limit": page_size}
        first = Call("GET", "/v1/feasibility", models.Feasibility, query)
        return self._iterate(pages(first, "pairs"))

    def list_rules(self) -> models.Rules:
        """The pairs that users have allowed or forbidden."""
        return self._send(Call("GET", "/v1/feasibility/rules", models.Rules))

    def set_rule(self, *, attribute: str, object: str, allowed: bool) -> models.Rule:
        """Allow or forbid an attribute with an object, whatever the model estimates."""
        body = {"attribute": attribute, "object": object, "allowed": allowed}
        return self._send(Call("PUT", "/v1/feasibility/rules", models.Rule, body=body))

    def remove_rule(self, *, attribute: str, object: str) -> None:
        """Give a pair back its estimated feasibility."""
        body = {"attribute": attribute, "object": object}
        return self._send(Call("DELETE", "/v1/feasibility/rules", NOTHING, body=body))


class AsyncWords:
    get_vocabulary = awaitable(Words.get_vocabulary)
    add_word = awaitable(Words.add_word)
    remove_word = awaitable(Words.remove_word)
    read_words = awaitable(Words.read_words)
    list_aliases = awaitable(Words.list_aliases)
    add_alias = awaitable(Words.add_alias)
    remove_alias = awaitable(Words.remove_alias)
    list_compositions = awaitable(Words.list_compositions)
    save_composition = awaitable(Words.save_composition)
    remove_composition = awaitable(Words.remove_composition)
    get_feasibility = awaitable(Words.get_feasibility)
    iter_feasibility = async_iterable(Words.iter_feasibility)
    list_rules = awaitable(Words.list_rules)
    set_rule = awaitable(Words.set_rule)
    remove_rule = awaitable(Words.remove_rule)
