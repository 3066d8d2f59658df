import pytest

from composight.composition import Composition
from composight.customisation import AddedWord, Customisation
from composight.errors import NotFoundError, QueryError, UnknownWordError
from composight_index import Filter
from tests.index.galleries import fill, only, some_query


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
    with pytest.raises(QueryError, match="query instead"):
        gallery.facets(Filter(["shiny"]))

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
