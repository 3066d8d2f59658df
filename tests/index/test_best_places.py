import numpy as np
import pytest

from composight_index.engines.ranking import best_places


@pytest.mark.parametrize("size", [5, 300, 20_000])
@pytest.mark.parametrize("distinct", [1, 7, 10**6])
def test_they_begin_a_stable_sort_whatever_ties_there_are(size, distinct):
    scores = np.random.default_rng(size).integers(distinct, size=size).astype(np.float32)
    for own in (scores, np.sort(scores), np.sort(scores)[::-1]):
        for count in (1, 10, 64):
            assert np.array_equal(best_places(own, count), np.argsort(-own, kind="stable")[:count])
