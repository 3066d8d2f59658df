"""What an evaluation reports. Every figure is in percent."""

from pydantic import BaseModel, ConfigDict

from composight_training.metrics.curve import Sweep


class _Figures(BaseModel):
    model_config = ConfigDict(frozen=True)


class WordAccuracy(_Figures):
    """Of the `images` labelled with a word, the share whose answer holds it."""

    images: int
    accuracy: float


class RetrievalFigures(_Figures):
    """Means over the queries; None without any."""

    queries: int
    map: float | None
    precision_at_5: float | None


class Evaluation(_Figures):
    """`auc`, `seen`, `unseen` and `hm` follow the field's protocol, which tunes the bias on the
    split itself. The figures from `hard` to `objects` are at the model's own `bias`.

    `served_accuracy` is exact match among the candidates that the server has, which in the closed
    world are all the model's declared compositions. It is None there if the model is served
    in the open world alone.
    """

    model: str
    split: str
    open_world: bool
    min_feasibility: float | None
    bias: float
    images: int
    candidates: int
    auc: float
    seen: float
    unseen: float
    hm: float
    exact_auc: float
    top_k: dict[int, Sweep]
    hard: float
    soft: float
    accuracy: float
    seen_accuracy: float
    unseen_accuracy: float
    served_accuracy: float | None
    attribute_accuracy: float
    object_accuracy: float
    attributes: dict[str, WordAccuracy]
    objects: dict[str, WordAccuracy]
    retrieval: dict[str, RetrievalFigures]
    notes: tuple[str, ...]

    def summary(self) -> list[tuple[str, float]]:
        """The main figures, labelled for people."""
        rows = [
            ("AUC", self.auc),
            ("AUC, top 2", self.top_k[2].auc),
            ("AUC, top 3", self.top_k[3].auc),
            ("Area under the exact curve", self.exact_auc),
            ("Best seen accuracy", self.seen),
            ("Best unseen accuracy", self.unseen),
            ("Best harmonic mean", self.hm),
            ("Hard", self.hard),
            ("Soft", self.soft),
            ("Exact match at the model's bias", self.accuracy),
            ("Exact match, seen images", self.seen_accuracy),
            ("Exact match, unseen images", self.unseen_accuracy),
            ("Exact match as served", self.served_accuracy),
            ("Attribute accuracy", self.attribute_accuracy),
            ("Object accuracy", self.object_accuracy),
        ]
        for origin, figures in self.retrieval.items():
            rows.append((f"Retrieval mAP, {origin} queries", figures.map))
            rows.append((f"Precision at 5, {origin} queries", figures.precision_at_5))
        return [(label, value) for label, value in rows if value is not None]
