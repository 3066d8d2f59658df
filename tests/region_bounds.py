"""A query's bounds in the index, beside its exact scores."""

from collections import Counter

import numpy as np

from composight.search.region_terms import region_terms


def bounds_and_scores(recognizer, scenes, text):
    plan, sparse = (
        recognizer.planner.plan_scene(recognizer.parser.parse(text)),
        region_terms(scenes),
    )
    each = [
        (np.vectorize(Counter(terms).__getitem__, [float])(sparse.terms) * sparse.values).sum(1)
        + constant
        for terms, constant in plan.bounds
    ]
    return np.logaddexp.reduce(each), plan.match(scenes).log_scores
