"""Fits the text tower's abridgements, from what it computes for a few sample prompts."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Floats, Ints
from composight.model.abridgement import FREE, Abridgement
from composight.model.prompts import prompt
from composight.model.sessions import Session
from composight.parallel import cpu_count

_NOUNS = ("chair", "lake", "horse", "pizza", "dress", "woman", "truck")
_ADJECTIVES = ("small", "old", "wet", "bright", "purple", "metal", "broken", "pretty")
_MOST_WORDS = 6
_FURTHER_PLACES = 22  # Beyond the words and the last. Fewer lose accuracy, and more gain little.
_RIDGE = 1e-4
_LEAST_COSINE = 0.98


def fit_abridgements(
    tower: Session,
    samples: list[Ints],
    embed: Callable[[Ints], Floats],
    whole: Abridgement,
    heads: int,
) -> Iterator[Abridgement]:
    """One for each length of prompt, if it holds for a prompt that it was not fitted on."""

    def run(ids: Ints, abridgement: Abridgement = whole) -> list[Floats]:
        return [output[0] for output in tower.run(**abridgement.inputs(embed(ids)))]

    with ThreadPoolExecutor(cpu_count()) as workers:
        for ids in samples:
            (expected, _), *others = workers.map(run, ids)
            template = np.where((ids == ids[0]).all(axis=0), ids[0], FREE)
            fitted = _fit(template, np.stack([states for _, states in others], axis=1), heads)
            actual = run(ids[0], fitted)[0]
            lengths = np.linalg.norm(actual) * np.linalg.norm(expected)
            if actual @ expected >= _LEAST_COSINE * lengths:
                yield fitted


def sample_prompts(tokenizer: Any) -> list[Ints]:
    """The ids [S, 64] of the prompts of each length."""
    by_length = defaultdict(list)
    for count in range(_MOST_WORDS):
        for i, noun in enumerate(_NOUNS):
            adjectives = [_ADJECTIVES[(i + 3 * j) % len(_ADJECTIVES)] for j in range(count)]
            encoding = tokenizer.encode(prompt([*adjectives, noun]))
            by_length[sum(encoding.attention_mask)].append(encoding.ids)
    return [np.array(ids, np.int64) for ids in by_length.values() if len(ids) > len(_NOUNS) / 2]


def _fit(template: Ints, states: Floats, heads: int) -> Abridgement:
    """`states` [L, S, 64, 3 D]. Each place that is left out is regressed on those that are run."""
    keys_values = states[..., states.shape[-1] // 3 :]
    mean = keys_values.mean(axis=1)
    deviations = keys_values - mean[:, None]
    covariance = (deviations @ deviations.swapaxes(2, 3)).sum(axis=1, dtype=np.float64)
    covariance /= np.maximum(np.trace(covariance, axis1=1, axis2=2), 1e-12)[:, None, None]
    covariance += _RIDGE * np.eye(len(template))
    needed = [*np.flatnonzero(template[:-1] == FREE), len(template) - 1]
    places = _choose(needed, covariance, _attention(states, needed, heads))
    others = np.delete(np.arange(len(template)), places)
    rows = covariance[:, places]
    mixing = np.linalg.solve(rows[..., places], rows[..., others]).swapaxes(1, 2).astype(np.float32)
    return Abridgement(template, places, mean[:, others] - mixing @ mean[:, places], mixing)


def _attention(states: Floats, readers: list[int], heads: int) -> Floats:
    """[L, 64]: how much the tokens at `readers` attend to each place."""
    split = states.reshape(*states.shape[:3], 3, heads, -1).transpose(3, 0, 1, 4, 2, 5)
    logits = split[0][..., readers, :] @ split[1].swapaxes(3, 4) / split.shape[-1] ** 0.5
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    # The last token counts for as much as all the words.
    attention: Floats = weights.mean(axis=(1, 2, 3)) + weights[..., -1, :].mean(axis=(1, 2))
    return attention


def _choose(needed: list[int], covariance: NDArray[Any], attention: Floats) -> Ints:
    """Adds the place that explains most of the variance that is attended to, again and again."""
    chosen: list[int] = []
    rest = covariance
    for step in range(min(len(needed) + _FURTHER_PLACES, attention.shape[1])):
        variances = np.maximum(np.diagonal(rest, axis1=1, axis2=2), 1e-12)
        # The first layer sees only the embeddings, which never vary in the padding.
        gains = ((attention[..., None] * rest**2).sum(axis=1) / variances)[1:].sum(axis=0)
        gains[chosen] = -1
        chosen.append(place := needed[step] if step < len(needed) else int(gains.argmax()))
        rest = (
            rest - rest[:, :, place, None] * rest[:, None, place] / variances[:, place, None, None]
        )
    return np.array(sorted(chosen), np.int64)
