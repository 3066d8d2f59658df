import numpy as np
import pytest

from composight.vocabulary import AttributeGroup, Vocabulary
from composight.vocabulary.composition import Composition, Instance
from composight_training.datasets import read_dataset
from composight_training.evaluation.scenes.metrics import (
    Naming,
    SceneSearch,
    Share,
    box_accuracy,
    mean_average_precision,
)
from composight_training.evaluation.scenes.queries import SceneLabels
from tests.needs import shared_data

LEFT, RIGHT = (0, 0, 0.5, 1), (0.5, 0, 1, 1)


def labelled(*photos, pick="one"):
    """A photo's first object is on the left, its second on the right, and a third has no box."""

    def instance(text, box):
        *attributes, object = text.split()
        return Instance(Composition(tuple(attributes), object), box)

    vocabulary = Vocabulary(
        attribute_groups={"colour": AttributeGroup(pick=pick, values=("red", "blue"))},
        object_groups={"things": ("bag", "coat", "hat")},
    )
    objects = [list(map(instance, each.split(","), (LEFT, RIGHT, None))) for each in photos]
    return SceneLabels(objects, vocabulary)


def test_a_query_needs_enough_photos_and_two_phrases_must_differ_in_both_words():
    labels = labelled(*["red bag, blue coat, red hat"] * 3, "red bag, red bag", "blue bag")
    texts = {
        kind: [each.text for each in labels.queries(kind)]
        for kind in ("object", "phrase", "two_phrases")
    }
    assert texts == {
        "object": ["bag", "coat", "hat"],
        "phrase": ["red bag"],
        "two_phrases": ["blue coat and red bag", "blue coat and red hat"],
    }


@pytest.mark.parametrize(("pick", "judged"), [("one", False), ("at-most-one", True)])
def test_a_photo_is_left_out_where_the_queried_objects_value_is_unknown(pick, judged):
    labels = labelled(*["red bag"] * 3, "bag, red bag", "blue bag, coat", "bag", pick=pick)
    [query] = labels.queries("phrase")
    assert query.relevant.tolist() == [True] * 4 + [False] * 2
    assert query.judged.tolist() == [True] * 5 + [judged]


def test_a_search_is_scored_on_the_judged_photos_and_its_boxes_on_the_relevant_ones():
    labels = labelled(
        "bag", "red bag", "blue bag", "blue bag, red bag", "red bag, red bag", "hat, coat, red bag"
    )
    [query] = labels.queries("phrase")
    boxes = np.array([LEFT, (0, 0, 0.16, 1), LEFT, LEFT, RIGHT, LEFT])[:, None]
    search = SceneSearch.of(labels, query, -np.arange(6.0), boxes)
    assert search.rows.tolist() == [1, 2, 3, 4, 5]
    assert mean_average_precision([search]).percent == pytest.approx(25 * (1 + 2 / 3 + 3 / 4 + 0.8))
    assert search.placed.tolist() == [True, False, True]
    assert box_accuracy([search]).percent == pytest.approx(200 / 3)


def test_naming_counts_each_kind_once_in_a_photo_and_only_the_labels_kinds():
    naming = Naming.of(labelled("bag, bag, coat", "hat, coat"), [["bag", "hat", "dog"], ["hat"]])
    figures = [each.percent for each in (naming.precision, naming.recall, naming.f1)]
    assert figures == pytest.approx([200 / 3, 50, 400 / 7])
    assert (naming.only(["coat"]).precision.percent, naming.only(["coat"]).f1.percent) == (None, 0)


def test_the_interval_of_a_coin_is_the_textbooks():
    assert Share.of((toss % 2, 1) for toss in range(400)).interval == pytest.approx(
        (50 - 4.9, 50 + 4.9), abs=0.5
    )
    assert Share.of([]).interval is None


def test_the_outfits_have_the_benchmarks_queries():
    dataset = read_dataset(shared_data("outfits"))
    labels = SceneLabels(dataset.photos("test").values(), dataset.vocabulary)
    assert [len(labels.queries(kind)) for kind in ("phrase", "two_phrases")] == [29, 12]
