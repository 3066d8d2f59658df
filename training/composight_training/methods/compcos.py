"""CompCos (Mancini et al., CVPR 2021), for any number of attributes."""

from torch import Tensor, nn

from composight.arrays import Floats
from composight_training.config import TrainingConfig
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.layers import Lookup, count_attributes, unit
from composight_training.methods.classifier import Classifier


class Composer(nn.Module):
    """The mean of the projected attributes plus the projected object, at unit length."""

    def __init__(self, attributes: Tensor, objects: Tensor) -> None:
        super().__init__()
        self.lookup = Lookup(attributes, objects)

    def forward(self, attributes: Tensor, objects: Tensor) -> Tensor:
        summed, object = self.lookup(attributes, objects)
        return unit(summed / count_attributes(attributes).clamp(min=1) + object)


class CompCos(Classifier):
    def __init__(self, data: TrainingData, words: Floats, config: TrainingConfig) -> None:
        super().__init__(data, words, config, cosine=True, open_world=config.open_world.enabled)
        self.embeddings = nn.Parameter(self.words.clone())
        # One linear layer on a concatenation is the sum of two, each applied to its own half.
        self.attribute_half = nn.Linear(words.shape[1], config.embedding.width, bias=False)
        self.object_half = nn.Linear(words.shape[1], config.embedding.width)

    def primitives(self) -> Tensor:
        return self.embeddings

    def composer(self) -> nn.Module:
        attributes, objects = self.embeddings.tensor_split([self.attribute_count])
        return Composer(self.attribute_half(attributes), self.object_half(objects))
