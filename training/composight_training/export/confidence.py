"""Fits, on val and through the exported model, what turns scores into probabilities."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from composight.arrays import Bools, Floats
from composight.model import Model
from composight.model.manifest import Ranking, Softmax
from composight.recognition.recognizer import Recognizer
from composight.search.query import Query
from composight.search.ranking import curve_terms
from composight_training.datasets.cooccurrence import membership
from composight_training.datasets.training_data import Split
from composight_training.engine.optimise import minimise
from composight_training.evaluation.retrieval import Search

_IMAGES = 1000
_CANDIDATES = 12
_QUERIES = 300
_HITS = 50
# The first wins a tie, and stands where val is too small for precision to choose by.
_JOINT_SHARES = (0.5, 0.25, 0.75, 0.0, 1.0)
_IMAGES_TO_CHOOSE = 500


def fit_softmax(model: Model, val: Split, *, open_world: bool) -> Softmax:
    recognizer = Recognizer(model, device="cpu")
    rows = np.random.default_rng(0).permutation(len(val.truth))[:_IMAGES]
    scores, right = torch.full((len(rows), _CANDIDATES), -1e4), torch.zeros(len(rows), _CANDIDATES)
    for i, row in enumerate(rows):
        answer = recognizer.recognize_features(
            val.features[row], top_k=_CANDIDATES, open_world=open_world
        )
        truth, count = val.candidates[val.truth[row]], len(answer.predictions)
        scores[i, :count] = torch.tensor([each.score for each in answer.predictions])
        right[i, :count] = torch.tensor([each.composition == truth for each in answer.predictions])
    usual = torch.tensor([0.0, 3.0])  # The temperature's logarithm, and the ceiling's logit.
    fitted = usual.clone()

    def losses() -> Iterator[Tensor]:
        shares = (scores / fitted[0].clamp(-5, 5).exp()).softmax(dim=1) * fitted[1].sigmoid()
        # Users act on the first answer, so that is the one to get right.
        loss = F.binary_cross_entropy(shares[:, 0].clamp(1e-6, 1 - 1e-6), right[:, 0])
        yield loss + (fitted - usual).square().sum() / (2 * len(rows))

    minimise([fitted], losses)
    return Softmax(
        temperature=fitted[0].clamp(-5, 5).exp().item(), ceiling=fitted[1].sigmoid().item()
    )


def fit_ranking(model: Model, val: Split) -> Ranking:
    """The share of the joint term with the best mean average precision, and its curve."""
    queries = np.random.default_rng(0).permutation(np.unique(val.truth))[:_QUERIES]
    words = membership(val.ids, model.vocabulary)
    relevant: Bools = (words[val.truth] @ words[queries].T == words[queries].sum(axis=1)).T
    compositions = [val.candidates[i] for i in queries]
    vectors = model.image_vectors(val.features)

    def products(share: float) -> Floats:
        trial = model.with_manifest(
            model.manifest.model_copy(update={"ranking": Ranking(joint=share)})
        )
        recognizer = Recognizer(trial, device="cpu")
        plans = [recognizer.plan(Query(each.attributes, each.object)) for each in compositions]
        return np.stack([plan.vector for plan in plans]) @ vectors.T

    def precision(share: float) -> float:
        searches = map(Search.of, compositions, products(share), relevant)
        return sum(search.average_precision for search in searches)

    enough = len(val.truth) >= _IMAGES_TO_CHOOSE
    share = max(_JOINT_SHARES, key=precision) if enough else _JOINT_SHARES[0]
    return Ranking(joint=share, curve=_fit_curve(products(share), relevant))


def _fit_curve(products: Floats, relevant: Bools) -> tuple[float, float, float]:
    """On each query's leading hits, which are the ones that users see."""
    leading = np.argsort(-products, axis=1)[:, :_HITS]
    terms = torch.from_numpy(curve_terms(np.take_along_axis(products, leading, 1)).reshape(-1, 3))
    truth = torch.from_numpy(np.take_along_axis(relevant, leading, 1).ravel()).float()
    slope, climb, offset = Ranking().curve
    # Logarithms keep the first two positive, so that the curve never reorders hits.
    usual = torch.tensor([np.log(slope), np.log(climb), offset], dtype=torch.float32)
    fitted = usual.clone()

    def curve() -> Tensor:
        return torch.cat([fitted[:2].exp(), fitted[2:]])

    def losses() -> Iterator[Tensor]:
        loss = F.binary_cross_entropy_with_logits(terms @ curve(), truth)
        yield loss + (fitted - usual).square().sum() / len(truth)

    minimise([fitted], losses)
    slope, climb, offset = curve().tolist()
    return slope, climb, offset
