"""The words that each image is filtered and counted by: its confirmed label's, or the model's."""

import threading
from collections.abc import Iterable

import numpy as np

from composight.arrays import Bools, Ints
from composight.vocabulary import KINDS, Kind
from composight_index.engines.filtering.filter_index import Bits, Rows, pack_words
from composight_index.engines.ranking import Scoring
from composight_index.search.scope import Scope


class Tags:
    """For one index and one vocabulary. Bits are as in `Rows`, and added words have the last."""

    def __init__(self, scope: Scope) -> None:
        known, vocabulary = scope.model.vocabulary, scope.planner.vocabulary
        self._vocabulary = vocabulary
        own = [(kind, name) for kind in KINDS for name in known.ids(kind)]
        self._added = {word: np.empty(0, bool) for word in scope.planner.lexicon.log_odds}
        self._places = {word: place for place, word in enumerate([*own, *self._added])}
        self.all_masks = {
            kind: {
                n: self._masks(kind, n) for n in (*vocabulary.ids(kind), *vocabulary.children(kind))
            }
            for kind in KINDS
        }
        self._labels = pack_words(np.empty((0, len(self._places)), bool))
        self._latest: tuple[Rows, list[Bits]] | None = None
        self._lock = threading.Lock()

    def columns(self, scope: Scope) -> list[Bits]:
        with self._lock:
            if self._latest is None or self._latest[0] is not scope.rows:
                self._latest = scope.rows, self._merge(scope)
            return self._latest[1]

    def having(self, columns: list[Bits], kind: Kind, words: Iterable[str]) -> Bools:
        """The rows with one of these words, or with one that is nested in them."""
        flags = np.zeros(len(columns[0]), bool)
        for word in words:
            name = self._vocabulary.lookup(word, kind)
            for column, mask in self.all_masks[kind][name].items():
                flags |= (columns[column] & np.uint64(mask)) != 0
        return flags

    def _masks(self, kind: Kind, word: str) -> dict[int, int]:
        """The bits that stand for a word, by column."""
        masks: dict[int, int] = {}
        for name in self._vocabulary.members(word, kind):
            column, bit = divmod(self._places[kind, name], 64)
            masks[column] = masks.get(column, 0) | 1 << bit
        return masks

    def _merge(self, scope: Scope) -> list[Bits]:
        rows = scope.rows
        if not (self._added or len(rows.labelled)):
            return list(rows.words)
        columns = np.zeros((len(self._labels), len(rows)), np.uint64)
        columns[: len(rows.words)] = rows.words
        for word in self._added:
            column, bit = divmod(self._places[word], 64)
            columns[column, self._predicted(scope, word)] |= np.uint64(1 << bit)
        if new := rows.labels[self._labels.shape[1] :]:
            flags = np.zeros((len(new), len(self._places)), bool)
            for own, label in zip(flags, new, strict=True):
                words = [("attribute", name) for each in label for name in each.attributes]
                words += [("object", each.object) for each in label]
                own[[self._places[w] for w in words if w in self._places]] = True
            self._labels = np.hstack([self._labels, pack_words(flags)])
        columns[:, rows.labelled] = self._labels[:, rows.label_ids[rows.labelled]]
        return list(columns)

    def _predicted(self, scope: Scope, word: tuple[Kind, str]) -> Ints:
        """The rows whose whole photos show an added word. Each row is judged once."""
        rows, lexicon, judged = scope.rows, scope.planner.lexicon, self._added[word]
        if len(judged) < len(rows):
            ranking = scope.index.rank(Scoring.of(lexicon.log_odds[word]), rows)
            found = ranking.matching(
                lexicon.rarity(*word), np.arange(len(rows)) >= len(judged), True
            )
            judged = self._added[word] = np.append(judged, rows.flags(found.rows)[len(judged) :])
        return np.flatnonzero(judged[: len(rows)])
