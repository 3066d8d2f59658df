"""Fits the readout: a probability for each word, whatever the method."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from composight.arrays import Floats
from composight.vocabulary import Vocabulary
from composight_training.datasets.cooccurrence import membership
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.optimise import minimise

# How far val is expected to move a log-scale, a word's bias, and the weight of the pair prior.
_SCALE_SPREAD, _BIAS_SPREAD, _PRIOR_SPREAD = 0.5, 0.5, 0.5


@dataclass(frozen=True)
class Calibration:
    scales: Floats  # [A + O]
    biases: Floats  # [A + O]
    pair_biases: Floats  # [O, A]


def word_vectors(ids: CompositionIds, vectors: Floats, vocabulary: Vocabulary) -> Floats:
    """[A + O, D]: the vectors whose sums come nearest to these compositions' `vectors`."""
    words, mean = membership(ids, vocabulary).astype(np.float64), vectors.mean(axis=0)
    table = np.linalg.solve(
        words.T @ words + 1e-3 * np.eye(words.shape[1]), words.T @ (vectors - mean)
    )
    table[len(vocabulary.attributes) :] += mean
    return table.astype(np.float32)


def calibrate_words(
    scores: Floats, labels: CompositionIds, prior: Floats, vocabulary: Vocabulary
) -> Calibration:
    """Fit to the word scores [N, A + O] of val images. `prior` [O, A] holds log-odds."""
    count, groups = len(vocabulary.attributes), list(vocabulary.attribute_groups.values())
    softmaxes = torch.from_numpy(vocabulary.group_ids())
    softmaxes = F.pad(softmaxes, (0, len(vocabulary.objects)), value=len(groups))
    raw, odds = torch.from_numpy(scores), torch.from_numpy(prior)
    truth = torch.from_numpy(membership(labels, vocabulary))
    log_scales, biases = torch.zeros(len(groups) + 1), torch.zeros(len(softmaxes))
    prior_weight = torch.ones(1)

    def losses() -> Iterator[Tensor]:
        logits = raw * log_scales.exp()[softmaxes] + biases
        objects = logits[:, count:].log_softmax(dim=1)
        logits = logits[:, :count] + prior_weight * objects.exp() @ odds
        loss = -(objects * truth[:, count:]).sum()
        for number, group in enumerate(groups):
            members = torch.nonzero(softmaxes == number)[:, 0]
            own, has = logits[:, members], truth[:, members]
            if group.pick == "any":
                loss = loss + F.binary_cross_entropy_with_logits(own, has, reduction="sum")
                continue
            if group.pick == "at-most-one":
                own, has = F.pad(own, (0, 1)), torch.cat([has, 1 - has.any(1, True).float()], 1)
            loss = loss - (own.log_softmax(dim=1) * has).sum()
        deviations = [log_scales / _SCALE_SPREAD, biases / _BIAS_SPREAD]
        deviations.append((prior_weight - 1) / _PRIOR_SPREAD)
        yield (loss + torch.cat(deviations).square().sum() / 2) / len(raw)

    if len(raw):
        minimise([log_scales, biases, prior_weight], losses, steps=100)
    return Calibration(
        log_scales.exp()[softmaxes].numpy(), biases.numpy(), (prior_weight * odds).numpy()
    )
