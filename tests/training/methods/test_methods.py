from itertools import permutations

import numpy as np
import pytest
import torch

from composight.vocabulary.composition import Composition
from composight_training.config import LossSettings, TrainingConfig
from composight_training.engine.feasibility import estimate_feasibility
from composight_training.engine.loop import fit
from composight_training.engine.run import Run
from composight_training.methods.losses import balance_loss, decoding_loss, fusion_loss
from composight_training.methods.registry import METHODS, train_method
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings
from tests.synthetic import VOCABULARY, listed, synthetic_data

DATA = synthetic_data()
NAMES = (*VOCABULARY.attributes, *VOCABULARY.objects)
WORDS = np.random.default_rng(0).normal(size=(len(NAMES), 10)).astype(np.float32)
SMALL = TrainingConfig(
    epochs=10,
    batch_size=64,
    learning_rate=0.01,
    words={"source": "one-hot"},
    graph={"width": 48},
    embedding={"width": 16, "graph_width": 32},
)


def built(name, data=DATA, **changes):
    torch.manual_seed(0)
    return METHODS[name](data, WORDS, SMALL.updated(**changes)).eval()


def composed(method, compositions):
    return method.composer()(*map(torch.tensor, VOCABULARY.encode(compositions)))


def val_auc(pathways):
    val = DATA.val
    with torch.no_grad():
        vectors = pathways.composer(torch.tensor(val.ids.attributes), torch.tensor(val.ids.objects))
        scores = pathways.visual(torch.tensor(val.features)) @ vectors.T
    return Curve(Standings.of(scores.numpy(), val.truth, val.seen)).area()


@pytest.mark.parametrize("name", METHODS)
def test_every_method_recognises_compositions_that_it_never_saw(name):
    pathways = train_method(name, DATA, None, SMALL, Run())
    assert val_auc(pathways) > 60
    assert (pathways.feasibility[DATA.seen_pairs] == 1).all()
    assert (np.abs(pathways.feasibility[~DATA.seen_pairs]) < 1).all()
    assert (pathways.graph is None) == (name == "compcos")
    bare = pathways.composer(torch.full((1, 2), -1), torch.tensor([0]))
    assert torch.isfinite(bare).all()


@pytest.mark.parametrize(
    "changes",
    [
        *({"graph": {"structure": s}} for s in ("vanilla-random", "link", "embedding", "none")),
        *({"graph": {"layers": n}} for n in (1, 3, 4)),
        {"graph": {"composer": False}},
        *({"loss": {"fusion": name}} for name in ("l1", "l2")),
        *({"loss": {"balance": name}} for name in ("max", "difference")),
        *({"loss": {"decoding": name}} for name in ("l1", "huber", "msle")),
        *({"loss": {name: value}} for name, value in (("beta", 0), ("gamma", 0), ("tau", 70))),
        {"standardise": False},
    ],
    ids=str,
)
def test_every_setting_of_the_two_pathway_model_changes_a_loss_that_then_falls(changes):
    def losses(**changes):
        method = built("graph", **changes | {"graph": {"width": 48} | changes.get("graph", {})})
        method.begin_epoch(0, np.random.default_rng(0))
        optimiser = torch.optim.Adam(method.parameters(), 3e-3)
        for _ in range(6):
            loss = method.loss(*map(torch.tensor, (DATA.train.features, DATA.train.truth)))
            yield loss.item()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    first, *_, last = losses(**changes)
    assert last < first != next(losses())


def test_the_composer_is_equation_7():
    method = built("graph")
    nodes = dict(zip(NAMES, method.primitives(), strict=True))
    gate = torch.sigmoid(method.gate(nodes["red"]) + method.gate(nodes["striped"]))
    expected = gate * nodes["sock"] + nodes["sock"]
    rows = [Composition(("striped", "red"), "sock"), Composition(("red", "large", "grey"), "hat")]
    torch.testing.assert_close(composed(method, rows)[0], expected / expected.norm())


def test_the_link_graph_joins_the_words_of_training_compositions():
    edges = built("graph", graph={"structure": "link"}).adjacency.edges
    linked = {(NAMES[i], NAMES[j]) for i, j in edges.nonzero().tolist()}
    words = [(*each.attributes, each.object) for each in DATA.seen]
    assert linked == {pair for each in words for pair in permutations(each, 2)}
    assert not edges.requires_grad


def test_the_embedding_graph_follows_the_kernel_and_its_edges_are_counted():
    settings = {"structure": "embedding", "kernel_width": 4, "kernel_threshold": 0.4, "width": 8}
    kernel = np.exp(-((WORDS[:, None] - WORDS) ** 2).sum(axis=2) / 16)
    expected = (kernel > 0.4) & ~np.eye(len(WORDS), dtype=bool)
    assert 0 < expected.mean() < 0.8
    np.testing.assert_array_equal(built("graph", graph=settings).adjacency.edges, expected)
    run = Run()
    train_method("graph", DATA, None, SMALL.updated(epochs=1, graph=settings), run)
    assert "The embedding graph has 55 edges on 11 nodes." in run.notes


def test_the_l1_penalty_thins_the_sparse_graph():
    def total(structure):
        config = SMALL.updated(epochs=4, graph={"structure": structure, "width": 16, "sparsity": 1})
        method = fit(lambda: METHODS["graph"](DATA, WORDS, config), DATA, config, Run())
        return method.adjacency.edges.abs().sum()

    assert total("sparse-random") < total("vanilla-random") / 3


def test_without_declared_unseen_names_the_balance_loss_uses_feasible_ones():
    data, run = synthetic_data(val=("seen",), declare_unseen=False), Run()
    with_balance, without = (
        train_method("graph", data, None, SMALL.updated(epochs=1, loss={"beta": beta}), run)
        for beta in (0.5, 0)
    )
    assert not np.allclose(with_balance.graph, without.graph)
    assert sum("used feasible ones" in note for note in run.notes) == 1


@pytest.mark.parametrize(
    ("kind", "variant", "expected"),
    [
        ("fusion", "contrastive", np.log1p(np.exp(2 * (0.8 - 0.6)))),
        ("fusion", "l1", 0.4 + 0.8),
        ("fusion", "l2", np.hypot(0.4, 0.8)),
        ("balance", "min", 0.1),
        ("balance", "max", -0.5),
        ("balance", "difference", 0.3),
        ("decoding", "l2", np.hypot(0.6, 2.2)),
        ("decoding", "l1", 2.8),
        ("decoding", "huber", (0.6**2 / 2 + 2.2 - 0.5) / 2),
        ("decoding", "msle", (np.log(1.6) ** 2 + np.log(4 / 1.8) ** 2) / 2),
    ],
)
def test_each_loss_on_an_example_worked_by_hand(kind, variant, expected):
    settings, image = LossSettings(tau=2, **{kind: variant}), torch.tensor([[0.6, 0.8]])
    losses = {
        "fusion": fusion_loss(image, torch.eye(2), image, torch.tensor([0]), settings),
        "balance": balance_loss(image, torch.tensor([[-0.1, 0.5]]), settings),
        "decoding": decoding_loss(image, torch.tensor([[0.0, 3.0]]), settings),
    }
    assert losses[kind].item() == pytest.approx(expected, rel=1e-5)


def test_feasibility_is_the_mean_of_the_two_best_cosines():
    rng = np.random.default_rng(0)
    vectors, seen = rng.normal(size=(11, 4)).astype(np.float32), rng.random((6, 5)) < 0.3
    seen[0] = False
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines, estimate = units @ units.T, estimate_feasibility(vectors, seen)
    for a, o in np.ndindex(seen.shape):
        by_object = max((cosines[6 + o, 6 + x] for x in range(5) if seen[a, x]), default=-1)
        by_attribute = max((cosines[a, x] for x in range(6) if seen[x, o]), default=-1)
        expected = 1 if seen[a, o] else (by_object + by_attribute) / 2
        assert estimate[a, o] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["compcos", "co-cge"])
@pytest.mark.parametrize(("epoch", "warmth"), [(0, 0), (5, 1 / 3), (40, 1)])
def test_unseen_logits_lose_a_margin_that_warms_up(name, epoch, warmth):
    method = built(name, synthetic_data(val=(), declare_unseen=False))
    method.feasibility[~DATA.seen_pairs] = 0.5
    method.begin_epoch(epoch, np.random.default_rng(0))
    world = listed(VOCABULARY, DATA.world.everything())
    features, truth = (torch.tensor(x[:9]) for x in (DATA.train.features, DATA.train.truth))
    cosines = method.visual()(features) @ composed(method, world).T / 20
    unseen = torch.tensor([each not in DATA.seen for each in world])
    places = torch.tensor([world.index(DATA.seen[at]) for at in truth])
    logits = 20 * (cosines - 0.4 * warmth * 0.5 * unseen)
    expected = torch.nn.functional.cross_entropy(logits, places)
    torch.testing.assert_close(method.loss(features, truth), expected)


def test_training_in_the_open_world_draws_a_bounded_sample_afresh():
    data = synthetic_data(val=(), declare_unseen=False)
    method, drawn = built("compcos", data, open_world={"sample": 15}), []
    for epoch in range(2):
        method.begin_epoch(epoch, np.random.default_rng(epoch))
        drawn.append(set(listed(VOCABULARY, method.candidates)) - set(data.seen))
    assert drawn[0] != drawn[1]
    assert all(0 < len(each) < len(DATA.unseen) for each in drawn)


@pytest.mark.parametrize("name", ["cge", "co-cge"])
def test_the_graph_embeddings_equal_two_convolutions_with_the_whole_adjacency_matrix(name):
    method = built(name)
    estimates = torch.rand(DATA.seen_pairs.shape) - 0.3
    method.feasibility.copy_(estimates.masked_fill(torch.tensor(DATA.seen_pairs), 1))
    method.begin_epoch(0, np.random.default_rng(0))
    compositions = listed(VOCABULARY, method.candidates)
    pairs = method.feasibility.clamp(min=0) if name == "co-cge" else torch.ones(6, 5)
    adjacency, starts = torch.eye(len(NAMES) + len(compositions)), list(method.words)
    for node, each in enumerate(compositions, len(NAMES)):
        *attributes, thing = (NAMES.index(word) for word in (*each.attributes, each.object))
        weight = pairs[attributes, thing - 6].min()
        starts.append((method.words[attributes].mean(dim=0) + method.words[thing]) / 2)
        adjacency[node, [*attributes, thing]], adjacency[[*attributes, thing], node] = 1, weight
        for a in attributes:
            adjacency[a, thing] = adjacency[thing, a] = pairs[a, thing - 6]
        for a, b in permutations(attributes, 2):
            adjacency[a, b] = max(adjacency[a, b], weight)
    adjacency /= adjacency.sum(dim=1, keepdim=True)
    nodes = method.last(adjacency @ torch.relu(method.first(adjacency @ torch.stack(starts))))
    torch.testing.assert_close(method.primitives(), nodes[: len(NAMES)])
    expected = nodes[len(NAMES) :]
    expected = torch.nn.functional.normalize(expected) if name == "co-cge" else expected
    torch.testing.assert_close(composed(method, compositions), expected)
