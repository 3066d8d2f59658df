"""What CompCos, CGE and Co-CGE share: the image network and a cross-entropy with margins."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional as F

from composight.arrays import Floats
from composight_training.config import TrainingConfig
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.layers import Rescale
from composight_training.engine.method import Method


class Classifier(Method):
    """`cosine` scores with unit vectors; `open_world` trains against unseen compositions too."""

    def __init__(
        self,
        data: TrainingData,
        words: Floats,
        config: TrainingConfig,
        *,
        cosine: bool,
        open_world: bool,
    ) -> None:
        super().__init__(data, words, config)
        self.cosine, self.open_world = cosine, open_world
        self.encoder = nn.Sequential(
            nn.Linear(data.features.shape[1], 768),
            nn.LayerNorm(768),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(768, config.embedding.width),
            Rescale(config.embedding.scale) if cosine else nn.Identity(),
        )
        # The seen compositions come first, so that a truth is also a place among the candidates.
        self.declared = CompositionIds.of(data.seen + data.unseen, data.vocabulary)
        self.candidates = self.declared

    def visual(self) -> nn.Module:
        return nn.Sequential(self.standardise, self.dropout, self.encoder)

    def candidate_feasibility(self) -> Floats:
        return self.candidates.feasibility(self.feasibility.cpu().numpy())

    def begin_epoch(self, epoch: int, rng: np.random.Generator) -> None:
        settings, seen = self.config.open_world, len(self.data.seen)
        if self.open_world:
            drawn = self.data.world.sample(settings.sample, rng)
            self.candidates = CompositionIds.join([self.declared, drawn])
        scored = slice(None if self.open_world else seen)
        weight = self.config.embedding.scale * settings.margin * min(1, epoch / settings.warm_up)
        margins = weight * self.candidate_feasibility()
        margins[:seen] = 0
        self._scored = self.tensors(self.candidates[scored])
        self._margins = self.tensor(margins[scored])

    def loss(self, features: Tensor, truth: Tensor) -> Tensor:
        """The likelier an unseen composition is to exist, the less it is pushed away."""
        logits = F.linear(self.visual()(features), self.composer()(*self._scored), -self._margins)
        return F.cross_entropy(logits, truth)
