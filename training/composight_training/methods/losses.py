"""The two-pathway model's three losses, each in the variants that its paper compares."""

import torch
from torch import Tensor
from torch.nn import functional as F

from composight_training.config import LossSettings


def fusion_loss(
    images: Tensor, seen: Tensor, cosines: Tensor, truth: Tensor, settings: LossSettings
) -> Tensor:
    """Eq. 8, over unit images [N, D], unit seen compositions [S, D] and their cosines [N, S]."""
    if settings.fusion == "contrastive":
        return F.cross_entropy(settings.tau * cosines, truth)
    return _mean_norm(images - F.embedding(truth, seen), 1 if settings.fusion == "l1" else 2)


def balance_loss(seen: Tensor, unseen: Tensor, settings: LossSettings) -> Tensor:
    """Eq. 9, over cosines with the seen [N, S] and the unseen [N, U] compositions."""
    if unseen.shape[1] == 0:
        return unseen.new_zeros(())
    if settings.balance == "difference":
        return (seen.amax(dim=1) - unseen.amax(dim=1)).abs().mean()
    return -(unseen.amin(dim=1) if settings.balance == "min" else unseen.amax(dim=1)).mean()


def decoding_loss(decoded: Tensor, features: Tensor, settings: LossSettings) -> Tensor:
    """Eq. 10, over [N, F]."""
    if settings.decoding == "huber":
        return F.huber_loss(decoded, features)
    if settings.decoding == "msle":
        return F.mse_loss(_signed_log(decoded), _signed_log(features))
    return _mean_norm(decoded - features, 1 if settings.decoding == "l1" else 2)


def _mean_norm(differences: Tensor, order: int) -> Tensor:
    norms: Tensor = torch.linalg.vector_norm(differences, order, dim=1)
    return norms.mean()


def _signed_log(values: Tensor) -> Tensor:
    """log(1 + x), mirrored, because only some backbones have no negative features."""
    return values.sign() * values.abs().log1p()
