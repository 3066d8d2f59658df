import numpy as np
import pytest
import torch

from composight.errors import ConfigError, DeviceError
from composight_training.config import TrainingConfig
from composight_training.engine.loop import fit
from composight_training.engine.run import Run, torch_device
from composight_training.methods.registry import METHODS
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings
from tests.synthetic import synthetic_data

DATA = synthetic_data(noise=2)
CONFIG = TrainingConfig(
    epochs=4,
    learning_rate=1e-3,
    batch_size=128,
    graph={"width": 16},
    embedding={"width": 8, "graph_width": 8},
)


def trained(name="graph", data=DATA, run=None, **changes):
    config, words = CONFIG.updated(**changes), np.eye(11, dtype=np.float32)
    return fit(lambda: METHODS[name](data, words, config), data, config, run or Run())


def same(first, second):
    weights = second.state_dict()
    return all(torch.equal(tensor, weights[key]) for key, tensor in first.state_dict().items())


def kill_after_two_epochs(name, folder):
    def stop(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(name, run=Run(checkpoints=folder, on_progress=stop))


def resumed(name, folder, **changes):
    epochs = []
    run = Run(checkpoints=folder, on_progress=lambda stage, done, total: epochs.append(done))
    return trained(name, run=run, **changes), epochs


def test_the_seed_decides_the_result_and_the_callers_generator_is_left_alone():
    before = torch.get_rng_state()
    assert same(trained(seed=3), trained(seed=3))
    assert not same(trained(seed=3), trained(seed=4))
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("name", METHODS)
def test_a_killed_run_goes_on_from_its_last_epoch_to_the_same_weights(name, tmp_path):
    kill_after_two_epochs(name, tmp_path)
    method, epochs = resumed(name, tmp_path)
    assert epochs == [3, 4]
    assert same(method, trained(name))


def test_a_checkpoint_of_other_settings_or_features_is_not_resumed(tmp_path):
    kill_after_two_epochs("graph", tmp_path)
    assert resumed("graph", tmp_path, learning_rate=0.005)[1] == [1, 2, 3, 4]
    assert resumed("graph", tmp_path, data=synthetic_data(noise=1))[1] == [1, 2, 3, 4]


def test_a_checkpoint_cut_short_means_starting_again(tmp_path):
    kill_after_two_epochs("graph", tmp_path)
    (checkpoint,) = tmp_path.iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    method, epochs = resumed("graph", tmp_path)
    assert epochs == [1, 2, 3, 4]
    assert same(method, trained())


def test_the_epoch_that_is_best_on_val_is_kept():
    def merit(epochs):
        method, val = trained("compcos", epochs=epochs, learning_rate=0.05), DATA.val
        with torch.no_grad():
            vectors = method.composer()(*method.tensors(val.ids))
            scores = method.visual()(torch.tensor(val.features)) @ vectors.T
        return Curve(Standings.of(scores.numpy(), val.truth, val.seen)).merit()

    merits = [merit(epochs) for epochs in (1, 8, 12, 13, 14)]
    assert merits == sorted(merits)
    assert 2 <= len(set(merits)) < len(merits)


@pytest.mark.parametrize("val", [(), ("seen",), ("unseen",)])
@pytest.mark.parametrize("name", ["graph", "co-cge"])
def test_training_needs_no_full_val_split(name, val):
    data = synthetic_data(val)
    assert not same(trained(name, data), trained(name, data, epochs=1))


def test_a_loss_that_diverges_names_the_learning_rate():
    with pytest.raises(ConfigError, match="learning_rate"):
        trained("cge", learning_rate=1e30)


@pytest.mark.skipif(torch.cuda.is_available(), reason="a CUDA device is present")
def test_without_cuda_auto_is_the_cpu_and_cuda_is_refused():
    assert torch_device("auto").type == "cpu"
    with pytest.raises(DeviceError, match="no CUDA device"):
        torch_device("cuda")


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("name", METHODS)
def test_a_run_on_cuda_is_repeatable_and_hands_over_cpu_weights(name):
    first, second = (trained(name, run=Run(torch_device("cuda"))) for _ in range(2))
    assert same(first, second)
    assert first.pathways().feasibility.shape == DATA.seen_pairs.shape
