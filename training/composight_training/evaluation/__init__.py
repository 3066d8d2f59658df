"""The field's evaluation protocol, streamed, and the figures that a user gets."""

from composight_training.evaluation.evaluator import evaluate
from composight_training.evaluation.figures import Evaluation
from composight_training.evaluation.scenes.figures import SceneEvaluation

__all__ = ["Evaluation", "SceneEvaluation", "evaluate"]
