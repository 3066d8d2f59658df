import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from composight.errors import NotFoundError, UnknownWordError
from composight.model.encoder import TextEncoder
from composight.recognition.factorised_scorer import FactorisedScorer
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord, Customisation
from composight_index import Filter
from tests.index.galleries import count_calls, everything, fill, only, picture, some_query


@only("embedded", "postgres")
def test_customisations_take_effect_survive_a_restart_and_can_be_removed(open_gallery):
    gallery = open_gallery()
    fill(gallery, 3)
    query, versions = some_query(gallery), {gallery.current()[1]}
    word = gallery.add_word(AddedWord(" Shiny ", "attribute"))
    saved = gallery.save_composition(["SHINY"], query.object)
    rule = gallery.set_rule(query.attributes[0], query.object, allowed=False)
    assert gallery.add_word(word) == word
    assert gallery.save_composition(["shiny"], query.object) == saved
    versions.add(gallery.current()[1])
    gallery.close()

    gallery = open_gallery()
    assert gallery.customisation == Customisation((saved,), (word,), (rule,))
    assert saved in gallery.recognizer.compositions
    assert gallery.recognizer.feasibility(Composition(query.attributes, query.object)) == -1
    assert gallery.search(f"shiny {query.object}").query.attributes == ("shiny",)
    assert gallery.facets(Filter(["shiny"])).images == gallery.facets().attributes.get("shiny", 0)

    gallery.remove_word("shiny", "attribute")
    assert saved not in gallery.recognizer.compositions
    gallery.remove_composition(["shiny"], query.object)
    gallery.remove_rule(query.attributes[0], query.object)
    assert gallery.customisation == Customisation()
    assert len(versions | {gallery.current()[1]}) == 3
    with pytest.raises(NotFoundError, match="shiny"):
        gallery.remove_word("shiny", "attribute")
    with pytest.raises(UnknownWordError, match="shiny"):
        gallery.save_composition(["shiny"], query.object)


@only("embedded")
def test_what_another_model_cannot_use_is_kept_for_the_switch_back(gallery, other_backbone_model):
    gallery.add_word(AddedWord("shiny", "attribute"))
    gallery.switch(other_backbone_model)
    assert "shiny" not in gallery.recognizer.vocabulary.attributes
    gallery.switch_back()
    assert "shiny" in gallery.recognizer.vocabulary.attributes


@only("embedded", "postgres")
def test_added_words_go_through_the_text_tower_once(open_gallery, retrained_model, monkeypatch):
    with open_gallery() as gallery:
        fill(gallery, 3)
        gallery.add_word(AddedWord("shiny", "attribute"))
        gallery.add_word(AddedWord("star", "object"))
        before = gallery.search("shiny star").hits
    read = count_calls(monkeypatch, TextEncoder, "encode")

    gallery = open_gallery()
    assert gallery.search("shiny star").hits == before
    gallery.switch(retrained_model)

    assert "star" in gallery.recognizer.vocabulary.objects
    assert read == []


@only("embedded")
def test_a_change_composes_only_what_is_new_and_answers_as_a_fresh_start(gallery, monkeypatch):
    gallery.save_composition(["small"], "circle")
    gallery.save_composition(["small"], "cross")
    composed = count_calls(monkeypatch, FactorisedScorer, "compose")

    bar = gallery.save_composition([], "bar")
    gallery.remove_composition(["small"], "circle")
    gallery.set_rule("red", "bar", allowed=False)

    assert [each for _, batch in composed for each in batch] == [bar]
    fresh = Recognizer(gallery.recognizer.model, gallery.customisation)
    assert gallery.recognizer.recognize(picture(0), top_k=99) == fresh.recognize(
        picture(0), top_k=99
    )


@only("embedded")
@pytest.mark.parametrize("writer", ["this process", "another"])
def test_a_search_does_not_wait_for_a_composition_to_be_saved(open_gallery, monkeypatch, writer):
    gallery = open_gallery()
    pictures, other = fill(gallery, 3), gallery if writer == "this process" else open_gallery()
    rebuilding, may_go_on, customised = threading.Event(), threading.Event(), Recognizer.customised

    def held_up(*arguments):
        rebuilding.set()
        may_go_on.wait()
        return customised(*arguments)

    monkeypatch.setattr(Recognizer, "customised", held_up)
    with ThreadPoolExecutor(2) as pool:
        saving = pool.submit(other.save_composition, [], "bar")
        try:
            assert rebuilding.wait(30)
            assert sorted(pool.submit(everything, gallery).result(30)) == sorted(pictures)
        finally:
            may_go_on.set()
    assert saving.result() in other.recognizer.compositions


@only("embedded")
def test_a_search_knows_at_once_the_word_that_another_process_added(open_gallery, monkeypatch):
    monkeypatch.setattr("composight_index.models.active_model.POLL_SECONDS", 600)
    gallery = open_gallery()
    open_gallery().add_word(AddedWord("star", "object"))
    assert gallery.search("star").query.object == "star"
