import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from composight.vocabulary.composition import Composition
from composight_training.datasets.worlds import CompositionIds
from composight_training.evaluation.candidates import Candidates
from composight_training.evaluation.overlap import hard_and_soft, overall, word_accuracies
from composight_training.evaluation.retrieval import Search, retrieval_figures
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings
from tests.needs import shared_data


def streamed(scores, truth, seen, among):
    """With the scores as image vectors and one-hot composition vectors, the products are exact."""
    count = scores.shape[1]
    ids = CompositionIds(np.full((count, 1), -1), np.arange(count))

    def one_hot(_, objects):
        return (objects[:, None] == np.arange(count)).astype(np.float32)

    candidates = Candidates(ids, one_hot(None, np.arange(5)), one_hot)
    sides = (candidates.leaders(scores, among & side, 3) for side in (seen, ~seen))
    return Standings(*sides, truth, seen[truth])


def random_case(seed, images=60, candidates=12):
    rng = np.random.default_rng(seed)
    truth = rng.integers(candidates, size=images)
    scores = rng.normal(size=(images, candidates)).astype(np.float32)
    scores[np.arange(images), truth] += 1.5
    return scores, truth, np.arange(candidates) < rng.integers(1, candidates)


def accuracies(scores, truth, seen, bias, k):
    top = np.argsort(-(scores + bias * ~seen), axis=1)[:, :k]
    right = (top == truth[:, None]).any(axis=1)
    return [100 * right[side].sum() / max(side.sum(), 1) for side in (seen[truth], ~seen[truth])]


def test_the_figures_match_the_fields_reference_evaluator():
    data = json.loads(shared_data("protocol-cases.json").read_text())
    seen = np.isin(data["columns"], data["train_pairs"])
    checked = set()
    for case in data["cases"]:
        scores, truth = np.array(case["scores"], np.float32), np.array(case["true_column"])
        closed = seen | np.isin(data["columns"], data[f"{case['split']}_pairs"])
        for expected in case["expected"]:
            standings = streamed(scores, truth, seen, closed | expected["open_world"])
            sweep = Curve(standings, expected["k"]).sweep()
            for name in ("auc", "seen", "unseen", "hm"):
                assert getattr(sweep, name) == pytest.approx(expected[name], abs=0.01)
            checked.add((expected["open_world"], expected["k"]))
    assert len(checked) == 6


@pytest.mark.parametrize("k", [1, 2, 3])
def test_accuracy_at_any_bias_is_that_of_sorting_the_whole_matrix(k):
    biases = np.array([-1000, -1.3, 0, 0.4, 2.1, 1000])
    for seed in range(25):
        scores, truth, seen = random_case(seed)
        curve = Curve(Standings.of(scores, truth, seen, depth=3), k)
        expected = [accuracies(scores, truth, seen, bias, k) for bias in biases]
        np.testing.assert_allclose(np.transpose(curve.at(biases)), expected)


def test_the_exact_area_is_that_of_a_very_fine_sweep():
    scores, truth, seen = random_case(3)
    points = np.array([accuracies(scores, truth, seen, b, 1) for b in np.linspace(-8, 8, 4001)])
    area = np.trapezoid(points[:, 0], points[:, 1]) / 100
    assert area > 5
    assert Curve(Standings.of(scores, truth, seen)).area() == pytest.approx(area, abs=0.05)


def test_streaming_in_blocks_finds_the_leaders_of_the_whole_matrix():
    rng = np.random.default_rng(0)
    table, joint = (rng.normal(size=(rows, 8)).astype(np.float32) for rows in (10_000, 20))
    blocks = []

    def compose(_, objects):
        blocks.append(len(objects))
        return table[objects]

    ids = CompositionIds(np.full((len(table), 1), -1), np.arange(len(table)))
    among = rng.random(len(table)) < 0.9
    leaders = Candidates(ids, table[:100], compose).leaders(joint, among, 3)
    expected = np.argsort(-np.where(among, joint @ table.T, -np.inf), axis=1)[:, :3]
    np.testing.assert_array_equal(leaders.columns, expected)
    assert max(blocks) < among.sum() / 2


def test_a_model_that_ties_every_score_is_not_always_right():
    truth, seen = np.arange(10), np.arange(10) < 5
    sweep = Curve(Standings.of(np.zeros((10, 10), np.float32), truth, seen)).sweep()
    assert (sweep.seen, sweep.unseen, sweep.exact_auc) == (20, 20, 0)


def test_the_deployed_bias_undoes_a_shift_and_nearly_reaches_the_best_harmonic_mean():
    scores, truth, _ = random_case(1, images=2000)
    seen = np.arange(12) < 6
    curve = Curve(Standings.of(scores - np.float32(5) * ~seen, truth, seen))
    assert curve.best_bias() == pytest.approx(5, abs=0.3)
    on_seen, on_unseen = accuracies(scores, truth, seen, curve.best_bias() - 5, 1)
    assert 2 * on_seen * on_unseen / (on_seen + on_unseen) >= 0.98 * curve.sweep().hm


@pytest.mark.parametrize(("truth", "merit"), [([], 0), ([0, 0], 50), ([2, 2], 100)])
def test_a_split_with_one_side_or_none_has_a_merit_and_no_bias(truth, merit):
    scores = np.array([[3, 1, 2], [1, 3, 2]], np.float32)[: len(truth)]
    curve = Curve(Standings.of(scores, np.array(truth, np.int64), np.array([True, True, False])))
    assert (curve.merit(), curve.best_bias(), curve.sweep().auc) == (merit, 0, 0)


def test_hard_and_soft_give_the_papers_example():
    truth, answer = Composition(tuple("123"), "dog"), Composition(tuple("1345"), "dog")
    assert hard_and_soft(truth, answer) == pytest.approx((0.390, 0.779), abs=5e-4)


@settings(derandomize=True, deadline=None, database=None)
@given(st.sets(st.sampled_from("abcdefgh"), min_size=1), st.sets(st.sampled_from("abcdefgh")))
def test_hard_and_soft_equal_counting_the_subsets(true, predicted):
    subsets = [set(each) for n in range(len(true)) for each in combinations(true, n + 1)]
    share = 1 / 1.1 ** max(len(predicted) - len(true), 0) / len(subsets)
    hard = share * sum(each <= predicted for each in subsets)
    soft = share * sum(bool(each & predicted) for each in subsets)
    truth = Composition(tuple(true), "dog")
    assert hard_and_soft(truth, Composition(tuple(predicted), "dog")) == pytest.approx((hard, soft))
    assert hard_and_soft(truth, Composition(tuple(predicted), "cat")) == (0, 0)


def test_a_label_without_attributes_loses_only_to_extra_ones():
    bare = Composition((), "dog")
    assert hard_and_soft(bare, bare) == (1, 1)
    assert hard_and_soft(bare, Composition(("wet",), "dog")) == pytest.approx((1 / 1.1, 1 / 1.1))
    assert hard_and_soft(bare, None) == (0, 0)


def test_word_accuracy_is_by_word_and_overall_by_label():
    words = word_accuracies([("red", True), ("red", False), ("red", False), ("blue", True)])
    assert (words["red"].images, words["blue"].accuracy, overall(words)) == (3, 100, 50)


def test_retrieval_figures_of_a_ranking_worked_by_hand():
    relevant = np.array([1, 0, 1, 0, 0, 0, 1], bool)
    search = Search.of(Composition((), "dog"), -np.arange(7, dtype=np.float32), relevant)
    figures = retrieval_figures([search])
    assert figures.map == pytest.approx(100 * (1 + 2 / 3 + 3 / 7) / 3)
    assert figures.precision_at_5 == 40
    assert retrieval_figures([]).map is None
