"""How plausible a pair is that no training image shows."""

import numpy as np

from composight.arrays import Bools, Floats


def estimate_feasibility(primitives: Floats, seen_pairs: Bools) -> Floats:
    """[A, O] from embeddings [A + O, D], attributes first. A seen pair has 1.

    Any other has the mean of two cosines: its object's with the nearest object seen with its
    attribute, and its attribute's with the nearest attribute seen with its object.
    """
    lengths = np.linalg.norm(primitives, axis=1, keepdims=True)
    attributes, objects = np.split(primitives / np.maximum(lengths, 1e-12), [len(seen_pairs)])
    estimate = (_nearest(objects, seen_pairs) + _nearest(attributes, seen_pairs.T).T) / 2
    return np.where(seen_pairs, 1, estimate.clip(-1, 1)).astype(np.float32)


def _nearest(vectors: Floats, partners: Bools) -> Floats:
    """[R, V]: each vector's best cosine with one of a row's partners, or -1 if it has none."""
    cosines = vectors @ vectors.T
    best = [cosines[row].max(axis=0, initial=-1) for row in partners]
    return np.array(best, np.float32).reshape(partners.shape)
