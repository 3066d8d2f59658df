"""Train one of the papers' methods by name."""

from collections.abc import Callable
from functools import partial

from composight.arrays import Floats
from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.loop import fit
from composight_training.engine.method import Method
from composight_training.engine.pathways import Pathways
from composight_training.engine.run import Run
from composight_training.methods.cge import GraphEmbedding
from composight_training.methods.compcos import CompCos
from composight_training.methods.two_pathway import TwoPathway
from composight_training.methods.word_vectors import word_vectors

METHODS: dict[str, Callable[[TrainingData, Floats, TrainingConfig], Method]] = {
    "graph": TwoPathway,
    "compcos": CompCos,
    "cge": partial(GraphEmbedding, cosine=False),
    "co-cge": partial(GraphEmbedding, cosine=True),
}


def train_method(
    name: str, data: TrainingData, backbone: Backbone, config: TrainingConfig, run: Run
) -> Pathways:
    words = word_vectors(data.vocabulary, config.words, backbone, run.note)
    method = fit(lambda: METHODS[name](data, words, config), data, config, run)
    if isinstance(method, TwoPathway):
        if config.graph.structure in ("link", "embedding"):
            edges = int(method.adjacency.edges.count_nonzero()) // 2
            run.note(f"The {config.graph.structure} graph has {edges} edges on {len(words)} nodes.")
        if config.loss.beta and data.unseen:
            run.note(f"The balance loss used {len(data.unseen)} declared unseen compositions.")
        elif config.loss.beta:
            run.note("No unseen composition is declared, so the balance loss used feasible ones.")
    return method.pathways()
