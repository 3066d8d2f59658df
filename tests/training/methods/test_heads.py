from dataclasses import replace

import numpy as np
import pytest

from composight_training.datasets.cooccurrence import membership
from composight_training.engine import posterior
from composight_training.engine.run import Run
from composight_training.methods.default import heads, selection
from composight_training.methods.default.selection import Labelled, teach
from composight_training.methods.default.self_training import self_train
from composight_training.methods.default.word_heads import Inputs, WordHeads
from tests.synthetic import VOCABULARY, synthetic_data

ATTRIBUTES = len(VOCABULARY.attributes)
BLOCKS = (24,)


def labelled(split, rows=slice(None)):
    words = membership(split.ids[split.truth], VOCABULARY)[rows]
    none = np.zeros(len(words), bool)
    return Labelled(split.features[rows], words, val=none, fresh=~none)


def blank():
    zeros = np.zeros((25, ATTRIBUTES + 5), np.float32)
    biases = np.zeros((5, ATTRIBUTES), np.float32)
    return WordHeads(VOCABULARY, Inputs(24, 24), zeros[:-1], zeros[-1], biases)


def right(model, split):
    return model.logits(split.features)[1].argmax(axis=1) == split.ids.objects[split.truth]


def test_every_gradient_is_that_of_its_loss(monkeypatch):
    rng, checked = np.random.default_rng(0), []

    def checking(loss, shapes):
        point = [rng.normal(0, 0.3, shape).astype(np.float32) for shape in shapes]
        for place, gradient in enumerate(loss(*point)[1]):
            step = rng.normal(0, 0.01, shapes[place]).astype(np.float32)
            up, down = (
                loss(*point[:place], point[place] + sign * step, *point[place + 1 :])[0]
                for sign in (1, -1)
            )
            assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.02, abs=2e-4)
        checked.append(len(shapes))
        return posterior.most_probable(loss, shapes)

    for module in (heads, selection):
        monkeypatch.setattr(module, "most_probable", checking)
    start = replace(blank(), weights=rng.normal(size=blank().weights.shape).astype(np.float32))
    teach(start, labelled(synthetic_data().train, slice(None, None, 12)), BLOCKS, Run())
    assert set(checked) == {2, 3, 5}


def test_labels_of_some_objects_leave_the_others_as_they_were():
    data = synthetic_data(noise=1.5)
    start = teach(blank(), labelled(data.train, slice(None, None, 5)), BLOCKS, Run()).heads
    shirts = np.flatnonzero(data.train.ids.objects[data.train.truth] == 0)[1:25]
    given = replace(labelled(data.train, shirts), others=data.train.features)

    after = teach(start, given, BLOCKS, Run()).heads

    others = data.val.ids.objects[data.val.truth] != 0
    assert right(start, data.val)[others].mean() > 0.7
    assert right(after, data.val)[others].mean() >= right(start, data.val)[others].mean() - 0.03


def test_a_colour_that_an_object_never_had_in_training_is_still_named_on_it(monkeypatch):
    data = synthetic_data(noise=2)
    unseen = ~data.val.seen[data.val.truth]
    truth = data.val.ids[data.val.truth]

    def named():
        taught = teach(blank(), labelled(data.train), BLOCKS, Run()).heads
        logits = taught.logits(data.val.features)[0] + taught.pair_biases[truth.objects]
        return (logits[:, :4].argmax(axis=1) == truth.attributes[:, 0])[unseen].mean()

    ours = named()
    monkeypatch.setattr(heads, "_LARGEST_GAP", 0)
    assert ours > named() + 0.05


def test_photos_without_labels_sharpen_a_weak_model():
    data = synthetic_data(noise=0.7)
    good = teach(blank(), labelled(data.train), BLOCKS, Run()).heads
    noise = np.random.default_rng(0).normal(size=good.weights.shape).astype(np.float32)
    weak = replace(good, weights=0.5 * good.weights + 0.6 * good.weights.std() * noise)

    after = self_train(weak, data.train.features, BLOCKS)

    assert right(after, data.val).mean() > right(weak, data.val).mean()
