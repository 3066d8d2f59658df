"""Compositions, the vocabulary and feasibility: read them, and add to them without training."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from composight.recognition.recognizer import Recognizer
from composight.search.parser import MAX_QUERY_LENGTH
from composight.vocabulary import Kind
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord
from composight_service.runtime.service import Running, queued
from composight_service.schemas import vocabulary as schemas
from composight_service.schemas.base import Name
from composight_service.schemas.recognition import is_masked

router = APIRouter(tags=["words"])


@router.post("/v1/compositions", status_code=201)
@queued(lambda queues: queues.words)
def save_composition(service: Running, body: schemas.CompositionWords) -> schemas.Composition:
    """Put a composition of known words into the closed world. Saving it twice is harmless."""
    composition = service.gallery.words.save_composition(body.attributes, body.object)
    return _describe(composition, service.gallery.recognizer, saved=True)


@router.get("/v1/compositions")
@queued(lambda queues: queues.lists)
def list_compositions(
    service: Running,
    saved: Annotated[bool | None, Query(description="Only the saved, or only the rest.")] = None,
) -> schemas.Compositions:
    """The closed world: the compositions that the model declares, and the saved ones."""
    recognizer = service.gallery.recognizer
    own = set(recognizer.customisation.compositions)
    return schemas.Compositions(
        compositions=[
            _describe(each, recognizer, saved=each in own)
            for each in recognizer.compositions
            if saved in (None, each in own)
        ]
    )


@router.delete("/v1/compositions", status_code=204)
@queued(lambda queues: queues.words)
def remove_composition(service: Running, body: schemas.CompositionWords) -> None:
    """Remove a saved composition."""
    service.gallery.words.remove_composition(body.attributes, body.object)


@router.get("/v1/vocabulary")
def get_vocabulary(service: Running) -> schemas.Vocabulary:
    """The attributes and objects, in their groups."""
    recognizer = service.gallery.recognizer
    vocabulary = recognizer.vocabulary
    return schemas.Vocabulary.model_validate(
        {
            **dict(vocabulary),
            "model": recognizer.model.id,
            "attributes": vocabulary.attributes,
            "objects": vocabulary.objects,
            "attribute_parents": vocabulary.children("attribute"),
            "object_parents": vocabulary.children("object"),
            "added_aliases": recognizer.customisation.aliases,
            "added": recognizer.customisation.words,
        }
    )


@router.get("/v1/vocabulary/reading")
@queued(lambda queues: queues.lists)
def read_words(
    service: Running, q: Annotated[str, Query(max_length=MAX_QUERY_LENGTH)]
) -> schemas.Reading:
    """Read a text as the words of one thing, as a search would, without searching."""
    query, vocabulary = service.gallery.words.read(q), service.gallery.recognizer.vocabulary
    words: list[tuple[str, Kind]] = [(name, "attribute") for name in query.attributes]
    words += [(query.object, "object")] if query.object else []
    return schemas.Reading(
        attributes=list(query.attributes),
        object=query.object,
        excluded=list(query.excluded),
        other_words=list(query.other_words),
        corrections=dict(query.corrections),
        choices={
            name: list(vocabulary.members(name, kind))
            for name, kind in words
            if name not in vocabulary.ids(kind)
        },
    )


@router.post("/v1/vocabulary/words", status_code=201)
@queued(lambda queues: queues.text)
def add_word(service: Running, body: schemas.NewWord) -> schemas.AddedWord:
    """Add an attribute or object, which the text tower reads for the model."""
    word = service.gallery.words.add(AddedWord(body.name, body.kind, body.group))
    return schemas.AddedWord.model_validate(word)


@router.delete("/v1/vocabulary/words", status_code=204)
@queued(lambda queues: queues.words)
def remove_word(service: Running, body: schemas.WordName) -> None:
    """Remove an added word."""
    service.gallery.words.remove(body.name, body.kind)


@router.post("/v1/vocabulary/aliases", status_code=201)
@queued(lambda queues: queues.words)
def add_alias(service: Running, body: schemas.NewAlias) -> schemas.Alias:
    """Have one word read as another. An added word of that spelling gives way to the alias."""
    return schemas.Alias.model_validate(service.gallery.words.add_alias(body.alias, body.name))


@router.get("/v1/vocabulary/aliases")
@queued(lambda queues: queues.lists)
def list_aliases(service: Running) -> schemas.Aliases:
    """The aliases that users added."""
    return schemas.Aliases.model_validate(service.gallery.recognizer.customisation)


@router.delete("/v1/vocabulary/aliases", status_code=204)
@queued(lambda queues: queues.words)
def remove_alias(service: Running, body: schemas.AliasName) -> None:
    """Remove an added alias."""
    service.gallery.words.remove_alias(body.alias)


@router.get("/v1/feasibility")
@queued(lambda queues: queues.lists)
def get_feasibility(
    service: Running,
    attribute: Name | None = None,
    object: Name | None = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> schemas.Feasibility:
    """How plausible each attribute is with an object, or each object with an attribute."""
    recognizer = service.gallery.recognizer
    words, table = recognizer.vocabulary, recognizer.pair_feasibility
    threshold = recognizer.model.manifest.feasibility_threshold
    rows, columns = np.arange(len(words.attributes)), np.arange(len(words.objects))
    if attribute is not None:
        rows = rows[[words.attribute_ids[words.resolve(attribute, "attribute")]]]
    if object is not None:
        columns = columns[[words.object_ids[words.resolve(object, "object")]]]
    values = table[np.ix_(rows, columns)].ravel()
    pairs = [
        schemas.Pair(
            attribute=words.attributes[rows[place // len(columns)]],
            object=words.objects[columns[place % len(columns)]],
            feasibility=float(values[place]),
            masked=is_masked(values[place], threshold),
        )
        for place in np.argsort(-values, kind="stable")[offset : offset + limit]
    ]
    return schemas.Feasibility(
        model=recognizer.model.id,
        feasibility_threshold=threshold,
        pairs=pairs,
        more=offset + limit < len(values),
    )


@router.put("/v1/feasibility/rules")
@queued(lambda queues: queues.words)
def set_rule(service: Running, body: schemas.NewRule) -> schemas.Rule:
    """Allow or forbid an attribute with an object, whatever the model estimates."""
    rule = service.gallery.words.set_rule(body.attribute, body.object, body.allowed)
    return schemas.Rule.model_validate(rule)


@router.get("/v1/feasibility/rules")
@queued(lambda queues: queues.lists)
def list_rules(service: Running) -> schemas.Rules:
    """The pairs that users have allowed or forbidden."""
    return schemas.Rules.model_validate(service.gallery.recognizer.customisation)


@router.delete("/v1/feasibility/rules", status_code=204)
@queued(lambda queues: queues.words)
def remove_rule(service: Running, body: schemas.PairWords) -> None:
    """Give a pair back its estimated feasibility."""
    service.gallery.words.remove_rule(body.attribute, body.object)


def _describe(composition: Composition, recognizer: Recognizer, saved: bool) -> schemas.Composition:
    return schemas.Composition(
        label=composition.label,
        attributes=list(composition.attributes),
        object=composition.object,
        origin=recognizer.origin(composition),
        feasibility=recognizer.feasibility(composition),
        saved=saved,
    )
