"""Misspelt and translated queries against clean English ones, and against the plain backbone.

`translations.csv` is model-written, for the words of the catalogue. An attribute has its forms,
and an object the number of the form that agrees with it.
"""

import csv
import random
from pathlib import Path

import numpy as np

from benchmarks.accuracy.bench import average_precision, table
from benchmarks.accuracy.search.gallery import Gallery
from composight.errors import QueryError

QUERIES = 150
LANGUAGES = {"es": "Spanish", "de": "German", "fr": "French", "pt": "Portuguese"}
KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


def compare(bench):
    gallery = Gallery(
        bench.trained("default"), bench.dataset.split(bench.split), bench.dataset.vocabulary
    )
    rng, pairs = random.Random(bench.split), gallery.common_pairs()
    queries = rng.sample(pairs, min(QUERIES, len(pairs)))
    texts = {
        "Clean English": [query.label for query in queries],
        "One slip": [_misspelt(query.label, rng) for query in queries],
    }
    with Path(__file__).with_name("translations.csv").open(encoding="utf-8") as file:
        words = {row["name"]: row for row in csv.DictReader(file)}
    if all(name in words for query in queries for name in (*query.attributes, query.object)):
        for code, language in LANGUAGES.items():
            texts[language] = [_translated(query, words, code) for query in queries]
    relevant, rows = [gallery.having(query) for query in queries], []
    for name, typed in texts.items():
        ours = [_scores(gallery, text) for text in typed]
        plain = bench.prompts(*([text] for text in typed)) @ gallery.embeddings.T
        means = [np.mean([*map(average_precision, each, relevant)]) for each in (plain, ours)]
        rows.append([name, len(typed), *map(float, means)])
    table(["Typed in", "Queries", "Plain SigLIP 2, mAP", "Composight, mAP"], rows)


def _scores(gallery, text):
    try:
        return gallery.scores(text)
    except QueryError:
        return np.zeros(len(gallery.labels))


def _misspelt(text, rng):
    """A letter anywhere is dropped, doubled, swapped with the next, or hit on the key beside it."""
    i = rng.choice([place for place, letter in enumerate(text) if letter.isalpha()])
    row = next(row for row in KEYBOARD if text[i] in row)
    beside = rng.choice([key for key in row if abs(row.index(key) - row.index(text[i])) == 1])
    slips = [text[:i] + typed + text[i + 1 :] for typed in ("", 2 * text[i], beside)]
    slips.append(text[:i] + text[i : i + 2][::-1] + text[i + 2 :])
    return rng.choice([each for each in slips if each != text])


def _translated(query, words, code):
    noun, form = words[query.object][code].split(":")
    forms = words[query.attributes[0]][code].split("/")
    adjective = forms[int(form) % len(forms)]
    return f"{adjective} {noun}" if code == "de" else f"{noun} {adjective}"
