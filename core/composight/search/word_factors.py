"""How likely a whole image is to show a word: a name, a parent, or one that the model lacks."""

from collections.abc import Sequence

import numpy as np

from composight.arrays import Floats
from composight.model.lexicon import Lexicon
from composight.model.probability import sigmoid
from composight.model.prompts import prompt
from composight.search.factors import AllOf, AnyOf, Factor, Not, Reading, SharedBy, from_log
from composight.search.resolution import exclusive_group
from composight.vocabulary import Kind

# The text tower's log-odds become a probability's logit by a weight and a shift, which were
# fitted on validation photos. Words that qualify a known object count by how much better the
# tower finds the prompt with them.
_QUALIFIER_WEIGHT, _QUALIFIER_SHIFT = 1.0, -0.4
# Words that name the thing count by their own match, and by their lead over the known objects.
_SUBJECT_WEIGHT, _LEAD_WEIGHT, _SUBJECT_SHIFT = 0.4, 0.2, 1.3
# Two colours count by their lead over each one alone.
_MIXED_WEIGHT, _MIXED_SHIFT = 1.0, -0.5
# Of -log P(not child), which goes on rising where log P(parent) is all but 0.
_SUMMARY_WEIGHT = 0.5


class WordFactors:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._model = lexicon, lexicon.model
        self._layout, self._vocabulary = lexicon.model.layout, lexicon.vocabulary
        self.reads_text = lexicon.model.manifest.recipe.text is not None

    def word(self, kind: Kind, name: str) -> Factor:
        """A parent is met by any of its children."""
        members = self._vocabulary.members(name, kind)
        each = [self.name(kind, member) for member in members]
        if len(each) == 1:
            return each[0]
        exclusive = kind == "object" or bool(exclusive_group(self._vocabulary, name))
        return AnyOf(each, exclusive, np.float32(-_SUMMARY_WEIGHT) * self._lacking(kind, members))

    def without(self, kind: Kind, name: str) -> Factor:
        members = self._vocabulary.members(name, kind)
        if len(members) > 1:
            return Not(self.word(kind, name), self._lacking(kind, members))
        if (kind, members[0]) in self._lexicon.log_odds:
            return opposite(self.name(kind, members[0]))
        return Reading(self._lacking(kind, members), from_log)

    def name(self, kind: Kind, name: str) -> Reading:
        """The name alone, without its children."""
        if (odds := self._lexicon.log_odds.get((kind, name))) is None:
            return Reading(
                self._layout.word(kind, self._model.vocabulary.ids(kind)[name]), from_log
            )
        rarity = self._layout.query(constant=self._lexicon.rarity(kind, name))
        return Reading(odds - rarity, sigmoid)

    def mixed(self, names: Sequence[str], context: Sequence[str]) -> Factor:
        """Several values of a group that allows one: "black and white"."""
        shared = SharedBy([self.word("attribute", name) for name in names])
        if not self.reads_text:
            return shared
        texts = [prompt([words, *context]) for words in (" and ".join(names), *names)]
        both, *alone = self._model.read(texts)
        lead = _MIXED_WEIGHT * (both - np.mean(alone, axis=0))
        odds = self._layout.query(embedding=lead, constant=_MIXED_SHIFT)
        return AllOf([Reading(odds, sigmoid), shared])

    def qualifier(self, words: Sequence[str], context: Sequence[str]) -> Reading:
        with_words, without = self._model.read([prompt([*words, *context]), prompt(context)])
        lead = _QUALIFIER_WEIGHT * (with_words - without)
        return Reading(self._layout.query(embedding=lead, constant=_QUALIFIER_SHIFT), sigmoid)

    def subject(self, words: Sequence[str], attributes: Sequence[str]) -> Reading:
        """With no known object, the unknown words may be the thing itself."""
        text, layout = self._model.manifest.recipe.text, self._layout
        own = layout.query(embedding=self._model.read([prompt([*attributes, *words])])[0])
        match = own + layout.query(constant=text.bias if text else 0)
        lead = own - layout.text_partition(len(self._model.vocabulary.attribute_groups))
        odds = _SUBJECT_WEIGHT * match + _LEAD_WEIGHT * lead + layout.query(constant=_SUBJECT_SHIFT)
        return Reading(odds, sigmoid)

    def _lacking(self, kind: Kind, names: Sequence[str]) -> Floats:
        """The sum of log P(not name). For an added word, its log-odds stand in."""
        ids = self._model.vocabulary.ids(kind)
        vectors = [
            self._layout.word(kind, ids[name], negated=True)
            if name in ids
            else -_SUMMARY_WEIGHT * self.name(kind, name).vector
            for name in names
        ]
        total: Floats = np.sum(vectors, axis=0)
        return total


def opposite(odds: Reading) -> Reading:
    return Reading(-odds.vector, sigmoid)
