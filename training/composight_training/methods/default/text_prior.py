"""What the text tower knows of each word, distilled so that serving never runs it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats
from composight.errors import ModelError
from composight.model.factorisation import Softmaxes
from composight.model.prompts import prompt
from composight.progress import Progress
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition
from composight.vocabulary.vocabulary_file import builtin_vocabulary
from composight_training.backbones import Backbone
from composight_training.datasets.cooccurrence import Cooccurrence, membership
from composight_training.datasets.worlds import CompositionIds
from composight_training.methods.default.word_heads import Inputs, WordHeads

_PROMPTS = 700  # Each costs a run of the text tower. Only a large vocabulary gets more.
_FEWEST_OBJECTS, _MOST_OBJECTS = 4, 12  # That each attribute is prompted with.
_LISTED_OBJECTS = 8  # Or this many, if it is listed with them.
_RIDGE = 0.05
# The text tower is less sure of attributes than it is right. Chosen on validation photos.
_ATTRIBUTE_SCALE = 1.4
# In nats. It likes longer prompts, so an optional attribute must earn its place. But everything
# has a colour, and the tower is better at saying which than at saying whether.
_OPTIONAL_COST, _COLOUR_COST = 0.7, -0.8
# How often a thing takes a value of an optional group, until a list of compositions says more.
_RARE, _USUAL, _USUAL_GROUPS = 0.2, 0.85, ("colour", "audience")
_LISTED_WEIGHT = 1.0  # That guess counts as this many compositions.
_OBJECT_PSEUDOCOUNT = 4  # So that a short list says little about which objects are common.


@dataclass(frozen=True)
class TextPrior:
    """A prompt's vector is near the sum of its rows in `attributes` [A, E] and `objects` [O, E]."""

    attributes: Floats
    objects: Floats


def fit_text_prior(
    vocabulary: Vocabulary,
    compositions: Sequence[Composition],
    backbone: Backbone,
    on_progress: Progress | None,
    *,
    thorough: bool = False,
) -> TextPrior:
    """A word's vector is fitted from whole prompts. The prompt of the word alone does far worse."""
    if backbone.recipe.text is None:
        raise ModelError(
            f"The backbone {backbone.recipe.backbone} has no text tower, so it needs labels. "
            "Use SigLIP 2, or `composight train`."
        )
    prompted = _every_word(vocabulary, _FEWEST_OBJECTS)
    more = [compositions[i] for i in np.random.default_rng(0).permutation(len(compositions))]
    if thorough and len(more) < _MOST_OBJECTS * len(vocabulary.attributes):
        more += _every_word(vocabulary, _MOST_OBJECTS)
    prompted = list(dict.fromkeys([*prompted, *more]))[: max(_PROMPTS, len(prompted))]
    prompts = backbone.texts([prompt([each.label]) for each in prompted], on_progress)
    words = membership(CompositionIds.of(prompted, vocabulary), vocabulary)
    ridge = _RIDGE * np.eye(words.shape[1], dtype=np.float32)
    table = np.linalg.solve(words.T @ words + ridge, words.T @ (prompts - prompts.mean(axis=0)))
    return TextPrior(*np.split(table.astype(np.float32), [len(vocabulary.attributes)]))


def text_heads(
    vocabulary: Vocabulary,
    listed: Sequence[Composition],
    backbone: Backbone,
    on_progress: Progress | None,
) -> WordHeads:
    """Heads that need no labels. `listed` says which objects are common, and what they take."""
    prior = fit_text_prior(vocabulary, listed, backbone, on_progress, thorough=True)
    softmaxes, width = Softmaxes(vocabulary), prior.objects.shape[1]
    scale = backbone.recipe.text.scale if backbone.recipe.text else 1
    weights = scale * np.vstack([_ATTRIBUTE_SCALE * prior.attributes, prior.objects]).T
    costs = np.where(_like_builtin(vocabulary, ["colour"]), _COLOUR_COST, _OPTIONAL_COST)
    costs = (costs * softmaxes.optional)[softmaxes.ids]
    return WordHeads(
        vocabulary,
        Inputs(width, width),
        weights.astype(np.float32),
        np.append(-costs, _object_biases(vocabulary, listed)).astype(np.float32),
        listed_biases(vocabulary, listed),
    )


def prior_heads(
    vocabulary: Vocabulary,
    listed: Sequence[Composition],
    backbone: Backbone,
    on_progress: Progress | None,
) -> WordHeads:
    """Where labels start from: `text_heads` or, without a text tower, weights of zero."""
    if backbone.recipe.text:
        return text_heads(vocabulary, listed, backbone, on_progress)
    width, words = backbone.recipe.blocks[0], len(vocabulary.attributes) + len(vocabulary.objects)
    zeros = np.zeros((width + 1, words), np.float32)
    biases = listed_biases(vocabulary, listed)
    return WordHeads(vocabulary, Inputs(width, width), zeros[:-1], zeros[-1], biases)


def listed_biases(vocabulary: Vocabulary, listed: Sequence[Composition]) -> Floats:
    """[O, A]: log-odds from how often the list gives an object a value of each optional group.

    A group's values share the odds, so a colour that is not listed is not held against an object.
    """
    softmaxes, counts = Softmaxes(vocabulary), Cooccurrence.of(listed, vocabulary)
    sizes = softmaxes.membership.sum(axis=0)
    guess = np.where(_like_builtin(vocabulary, _USUAL_GROUPS), _USUAL, _RARE)
    applies = vocabulary.applicable().T[:, softmaxes.starts]
    taken, totals = counts.pairs @ softmaxes.membership, counts.objects[:, None] * applies
    overall = (taken.sum(axis=0) + 10 * guess) / (totals.sum(axis=0) + 10)
    rates = ((taken + _LISTED_WEIGHT * overall) / (totals + _LISTED_WEIGHT)).clip(0.002, 0.99)
    odds = np.log(rates / (1 - rates) / sizes) * softmaxes.optional
    biases: Floats = odds[:, softmaxes.ids].astype(np.float32)
    return biases


def _object_biases(vocabulary: Vocabulary, listed: Sequence[Composition]) -> Floats:
    """[O]: an object with more compositions is more common. One with none counts as average."""
    counts = Cooccurrence.of(listed, vocabulary).objects
    biases: Floats = np.zeros(len(counts), np.float32)
    if (named := counts > 0).any():
        logs = np.log(counts[named] + _OBJECT_PSEUDOCOUNT)
        biases[named] = logs - logs.mean()
    return biases


def _like_builtin(vocabulary: Vocabulary, names: Sequence[str]) -> Bools:
    """[S]: the softmaxes whose values are mostly those of these built-in groups."""
    groups, membership = builtin_vocabulary().attribute_groups, Softmaxes(vocabulary).membership
    among = np.isin(vocabulary.attributes, [v for name in names for v in groups[name].values])
    alike: Bools = among @ membership > np.maximum(membership.sum(axis=0) / 2, 1)
    return alike


def _every_word(vocabulary: Vocabulary, objects_each: int) -> list[Composition]:
    """Every bare object, and every attribute with a few objects: those it is listed with first.

    Objects that take many values of its group lead: "yellow banana" says little about yellow.
    """
    rng, listed = np.random.default_rng(0), Cooccurrence.of(vocabulary.compositions, vocabulary)
    softmaxes = Softmaxes(vocabulary)
    varieties = ((listed.pairs > 0) @ softmaxes.membership).T[softmaxes.ids]
    chosen = [Composition((), name) for name in vocabulary.objects]
    for name, fits, met, variety in zip(
        vocabulary.attributes, vocabulary.applicable(), listed.pairs.T, varieties, strict=True
    ):
        objects = rng.permutation(np.flatnonzero(fits) if fits.any() else len(fits))
        objects = objects[np.lexsort((-variety[objects], met[objects] == 0))]
        count = max(objects_each, min(np.count_nonzero(met), _LISTED_OBJECTS))
        chosen += [Composition((name,), vocabulary.objects[i]) for i in objects[:count]]
    return chosen
