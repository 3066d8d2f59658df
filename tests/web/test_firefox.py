"""The main tests again, in Firefox."""

import pytest

from tests.browser import firefox
from tests.web import test_gallery, test_search
from tests.web.label import test_corrections


@pytest.fixture(scope="module")
def browser():
    with firefox() as running:
        yield running


@pytest.fixture
def either(server):
    return server


test_correcting = test_corrections.test_a_correction_is_kept_when_the_user_moves_on
test_two_tabs = test_corrections.test_a_second_tab_neither_strips_a_word_nor_overwrites_a_correction
test_namesakes = test_gallery.test_a_namesake_is_kept_unless_the_user_chooses_to_replace
test_deleting = test_gallery.test_a_double_click_deletes_one_photo_and_that_can_be_undone
test_own_photos = test_search.test_back_and_reload_keep_each_photo_with_its_own_words
test_filters = test_search.test_filters_are_ticked_by_space_and_a_second_object_widens
