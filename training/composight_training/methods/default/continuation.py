"""Any model as heads that training can go on from."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

from composight.arrays import Floats, Ints
from composight.model import Model
from composight.model.factorisation import Softmaxes
from composight.model.manifest import ARRAYS, VISUAL
from composight.model.readout import Readout
from composight.model.trained_on import TrainedOn
from composight.vocabulary import Vocabulary
from composight_training.methods.default.word_heads import Inputs, WordHeads

Arrays = dict[str, NDArray[Any]]

_STORED = ("weights", "biases", "pair_biases")
_INHERITED = "inherited_pathway"
_RELABELLED = 0.8
_NEW_WORD_COST = 1.5  # In nats: a word that joins a trained model starts rare.


@dataclass(frozen=True)
class Start:
    """`learnt` has the hashes of the photos that taught `heads`, which are None if none did."""

    heads: WordHeads | None = None
    learnt: frozenset[str] = frozenset()


def start_from(model: Model, hashes: Collection[str]) -> Start:
    """For training on the photos with these hashes.

    If they are those of the model's last training, that training is undone first. So no label
    counts twice, and one that was corrected is forgotten.
    """
    record, arrays = TrainedOn.read(model.path), load_file(model.path / ARRAYS)
    again = record.last and len(record.last.intersection(hashes)) >= _RELABELLED * len(record.last)
    if isinstance(model.readout, Readout):
        if again or not model.manifest.seen:
            return Start()
        return Start(_read_out(model, model.readout), record.last | record.earlier)
    prefix = "start_" if again else "head_"
    if f"{prefix}weights" not in arrays:
        return Start()
    weights, biases, pair_biases = (arrays[prefix + name] for name in _STORED)
    recipe, graph = model.manifest.recipe, arrays.get(_INHERITED)
    inherited = None if graph is None else onnx.load_from_string(graph.tobytes())
    inputs = Inputs(recipe.blocks[0], min(len(weights), recipe.width), inherited)
    heads = WordHeads(model.vocabulary, inputs, weights, biases, pair_biases)
    return Start(heads, record.earlier if again else record.last | record.earlier)


def stored_heads(heads: WordHeads, start: Start) -> Arrays:
    """What `start_from` reads."""
    arrays: Arrays = {
        prefix + name: np.ascontiguousarray(getattr(each, name), np.float32)
        for prefix, each in (("head_", heads), ("start_", start.heads))
        for name in _STORED
        if each
    }
    if inherited := heads.inputs.inherited:
        arrays[_INHERITED] = np.frombuffer(inherited.SerializeToString(), np.uint8)
    return arrays


def with_rare_words(heads: WordHeads, known: Vocabulary) -> WordHeads:
    """With the optional attributes that `known` lacks made rarer."""
    softmaxes, new = Softmaxes(heads.vocabulary), _places(known, heads.vocabulary)[0] < 0
    costs = np.float32(_NEW_WORD_COST) * (new & softmaxes.optional[softmaxes.ids])
    return replace(heads, biases=heads.biases - np.pad(costs, (0, len(heads.pair_biases))))


def widened(old: WordHeads, new: WordHeads) -> WordHeads:
    """`new`, with `old`'s head for each word that both have.

    A softmax's logits mean nothing but their differences, so a new word in one is moved to lie
    among the old words as it did among their heads in `new`.
    """
    width = max(old.inputs.width, new.inputs.width)
    old, new = old.over(width), new.over(width)
    attributes, objects = _places(old.vocabulary, new.vocabulary)
    count = len(attributes)
    places = np.append(attributes, np.where(objects < 0, -1, objects + old.pair_biases.shape[1]))
    learnt = np.vstack([old.weights, old.biases])[:, places]
    table = np.zeros_like(learnt)
    table[:width], table[-1] = new.weights, new.biases
    softmaxes = Softmaxes(new.vocabulary)
    required = [own for i, own in enumerate(softmaxes.members) if not softmaxes.optional[i]]
    for own in [*required, np.arange(count, len(places))]:
        if len(shared := own[places[own] >= 0]):
            table[:, own] += (learnt[:, shared] - table[:, shared]).mean(axis=1, keepdims=True)
    table[:, places >= 0] = learnt[:, places >= 0]
    pair_biases = kept_pairs(old.pair_biases, old.vocabulary, new.pair_biases, new.vocabulary)
    return replace(
        old,
        vocabulary=new.vocabulary,
        weights=table[:-1],
        biases=table[-1],
        pair_biases=pair_biases,
    )


def kept_pairs(old: Floats, known: Vocabulary, new: Floats, vocabulary: Vocabulary) -> Floats:
    """`new` [O, A], with `old`'s entry for each pair that `known` allows."""
    attributes, objects = _places(known, vocabulary)
    cells = np.ix_(objects, attributes)
    had = np.pad(known.applicable().T, (0, 1))[cells]
    return np.where(had, np.pad(old, (0, 1))[cells], new)


def _places(old: Vocabulary, new: Vocabulary) -> tuple[Ints, Ints]:
    """The old id of each attribute and of each object, or -1."""
    attributes = [old.attribute_ids.get(name, -1) for name in new.attributes]
    return np.array(attributes, np.int64), np.array(
        [old.object_ids.get(o, -1) for o in new.objects]
    )


def _read_out(model: Model, readout: Readout) -> WordHeads:
    """A model that embeds compositions keeps its visual pathway. Its words are read off that."""
    recipe = model.manifest.recipe
    inputs = Inputs(recipe.blocks[0], recipe.width, onnx.load(model.path / VISUAL))
    weights = np.pad(readout.vectors.T * readout.scales, ((recipe.width, 0), (0, 0)))
    return WordHeads(model.vocabulary, inputs, weights, readout.biases, readout.pair_biases)
