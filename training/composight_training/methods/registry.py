"""Train one of the papers' methods by name."""

from collections.abc import Callable
from functools import partial

from composight.arrays import Floats
from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.loop import fit
from composight_training.methods.base import Method
from composight_training.methods.cge import GraphEmbedding
from composight_training.methods.compcos import CompCos
from composight_training.methods.two_pathway import TwoPathway
from composight_training.methods.words import word_vectors
from composight_training.pathways import Pathways
from composight_training.problem import Problem
from composight_training.run import Run

METHODS: dict[str, Callable[[Problem, Floats, TrainingConfig], Method]] = {
    "graph": TwoPathway,
    "compcos": CompCos,
    "cge": partial(GraphEmbedding, cosine=False),
    "co-cge": partial(GraphEmbedding, cosine=True),
}


def train_method(
    name: str, problem: Problem, backbone: Backbone, config: TrainingConfig, run: Run
) -> Pathways:
    words = word_vectors(problem.vocabulary, config.words, backbone, run.note)
    method = fit(lambda: METHODS[name](problem, words, config), problem, config, run)
    if isinstance(method, TwoPathway):
        if config.graph.structure in ("link", "embedding"):
            edges = int(method.adjacency.edges.count_nonzero()) // 2
            run.note(f"The {config.graph.structure} graph has {edges} edges on {len(words)} nodes.")
        if config.loss.beta and problem.unseen:
            run.note(f"The balance loss used {len(problem.unseen)} declared unseen compositions.")
        elif config.loss.beta:
            run.note("No unseen composition is declared, so the balance loss used feasible ones.")
    return method.pathways()
