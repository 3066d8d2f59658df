"""Every image of a trial scored against the closed or the open world, as the server scores it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats
from composight.progress import Progress
from composight.vocabulary.composition import Composition
from composight_training.datasets.worlds import CompositionIds, World
from composight_training.evaluation.candidates import Candidates
from composight_training.evaluation.trial import Trial, unknown_words
from composight_training.metrics.standings import Standings

TOP_K = (1, 2, 3)


@dataclass(frozen=True)
class Recognised:
    """`answers` and `scores` are at `bias`. An image has no answer if the mask leaves nothing."""

    standings: Standings
    candidates: int
    bias: float
    answers: list[Composition | None]
    scores: Floats


def in_closed_world(trial: Trial, compositions: Sequence[Composition]) -> Recognised:
    among = np.ones(len(compositions), bool)
    joint, vectors = trial.model.closed_world(trial.vectors, compositions)
    candidates = _listed(trial, compositions, vectors)
    return _recognise(trial, joint, candidates, among, trial.model.manifest.bias)


def in_open_world(
    trial: Trial, threshold: float, on_progress: Progress | None = None
) -> Recognised:
    model = trial.model
    world = World(model.vocabulary, model.manifest.max_attributes)
    joint = model.joint(trial.vectors, open_world=True)
    candidates = _listed(trial, model.declared, model.compose(model.declared)).opened(
        world, joint, model.feasibility, [threshold], on_progress
    )
    among = candidates.ids.feasibility(model.feasibility) >= np.float32(threshold)
    among[: len(model.manifest.seen)] = True
    return _recognise(trial, joint, candidates, among, model.manifest.open_bias)


def _listed(trial: Trial, compositions: Sequence[Composition], vectors: Floats) -> Candidates:
    model = trial.model
    ids = CompositionIds.of(compositions, model.vocabulary)
    return Candidates(ids, vectors, model.compose_ids)


def _recognise(
    trial: Trial, joint: Floats, candidates: Candidates, among: Bools, bias: float
) -> Recognised:
    vocabulary, ids = trial.model.vocabulary, candidates.ids
    named = [each for each in {*trial.seen, *trial.truths} if not unknown_words(each, vocabulary)]
    places = ids.find(CompositionIds.of(named, vocabulary)).tolist()
    columns = {each: at for each, at in zip(named, places, strict=True) if at >= 0 and among[at]}
    seen = np.isin(np.arange(len(ids)), [columns.get(each, -1) for each in trial.seen])
    joint = np.ascontiguousarray(joint)
    standings = Standings(
        candidates.leaders(joint, among & seen, max(TOP_K)),
        candidates.leaders(joint, among & ~seen, max(TOP_K)),
        truth=np.array([columns.get(each, -1) for each in trial.truths], np.int64),
        truth_seen=np.array([each in trial.seen for each in trial.truths], bool),
    )
    # A model with nothing seen adds its bias to every score alike, which changes no answer.
    bias = bias if trial.model.manifest.seen else 0.0
    best, scores = standings.answers(bias)
    answers = [
        vocabulary.decode(ids.attributes[at], ids.objects[at]) if at >= 0 else None for at in best
    ]
    return Recognised(standings, int(among.sum()), bias, answers, scores)
