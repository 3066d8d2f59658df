"""The one training loop: seeded, resumable, and keeping the epoch that does best on val."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch

from composight.errors import ConfigError
from composight_training.config import TrainingConfig
from composight_training.datasets.training_data import Split, TrainingData
from composight_training.engine.checkpoint import TrainingState
from composight_training.engine.method import Method
from composight_training.engine.run import Run
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings

M = TypeVar("M", bound=Method)


def fit(build: Callable[[], M], data: TrainingData, config: TrainingConfig, run: Run) -> M:
    """Train what `build` makes, and return it on the CPU with its best epoch's weights."""
    device = torch.device(run.device)
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(config.seed)
        method = build()
        name = _checkpoint_name(method, data, config)
        checkpoint = run.checkpoints / name if run.checkpoints else None
        method.to(device)
        optimiser = torch.optim.Adam(
            method.parameters(), method.learning_rate, weight_decay=config.weight_decay, fused=True
        )
        state = TrainingState(method, optimiser)
        if checkpoint and state.restore(checkpoint):
            run.tell(f"Resuming after epoch {state.epochs_done} of {config.epochs}.")
        for epoch in range(state.epochs_done, config.epochs):
            _train_epoch(method, optimiser, data.train, config, epoch)
            state.epochs_done = epoch + 1
            merit = _merit(method, data.val)
            # A tie goes to the later epoch, which is also the choice when val is empty.
            if merit >= state.best_merit:
                state.best_epoch, state.best_merit = epoch + 1, merit
                state.best_weights = {
                    key: tensor.to("cpu", copy=True) for key, tensor in method.state_dict().items()
                }
            if checkpoint:
                state.save(checkpoint)
            run.progress("Training", epoch + 1, config.epochs)
    method.cpu().load_state_dict(state.best_weights)
    reason = "the best on val" if len(data.val.truth) else "the last, as val has no images"
    run.note(f"Kept epoch {state.best_epoch} of {config.epochs}, {reason}.")
    return method.eval()


def _train_epoch(
    method: Method,
    optimiser: torch.optim.Optimizer,
    train: Split,
    config: TrainingConfig,
    epoch: int,
) -> None:
    # Every draw follows from the seed and the epoch, so resuming needs no generator state.
    rng = np.random.default_rng([config.seed, epoch])
    torch.manual_seed(int(rng.integers(2**63)))
    method.train()
    method.begin_epoch(epoch, rng)
    batches = -(-len(train.truth) // config.batch_size)
    for rows in np.array_split(rng.permutation(len(train.truth)), batches):
        loss = method.loss(method.tensor(train.features[rows]), method.tensor(train.truth[rows]))
        if not torch.isfinite(loss):
            raise ConfigError(
                f"The loss stopped being finite in epoch {epoch + 1}; "
                f"try a `learning_rate` below {method.learning_rate}."
            )
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    method.eval()
    method.end_epoch()


@torch.no_grad()
def _merit(method: Method, val: Split) -> float:
    vectors = method.composer()(*method.tensors(val.ids))
    scores = method.visual()(method.tensor(val.features)) @ vectors.T
    return Curve(Standings.of(scores.cpu().numpy(), val.truth, val.seen)).merit()


def _checkpoint_name(method: Method, data: TrainingData, config: TrainingConfig) -> str:
    """A digest of all that shapes the run, so that no other run's checkpoint is resumed."""
    digest = hashlib.sha256(config.model_dump_json().encode())
    digest.update(data.vocabulary.model_dump_json().encode())
    digest.update(repr((type(method), data.dataset.declared)).encode())
    for split in (data.train, data.val):
        digest.update(split.features.tobytes())
        digest.update(split.truth.tobytes())
    for tensor in method.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    return f"{digest.hexdigest()[:32]}.safetensors"
