"""The compressed index's sketches against FAISS's PCA and SQ8, on queries that read the embedding.

    OMP_NUM_THREADS=1 python benchmarks/dense_index.py MODEL FEATURES [--rows 200000]

FEATURES is a folder of photos, or a .npy file of their features. Pooled embeddings are enough for
a model that was made from words, which reads nothing else. The gallery repeats them with noise.

Only the embedding's codes differ between the set-ups. All read known words from the same columns,
and refine their candidates from the same file of exact rows. They take turns at each query, and
are timed by the CPU's clock. 200,000 rows take about 2 GB in the `--work` folder.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from functools import cached_property, partial
from pathlib import Path

import faiss
import numpy as np
from search_scale import NOISE, QUALITIES, THINGS, TOP, chunks, queries

from composight.recognition.recognizer import Recognizer
from composight.search.query import Query
from composight.vectors.flat_index import row_selector
from composight_index import scan_folder
from composight_index.engines.compressed_index import CompressedIndex, _top, _within_reach

SAMPLE = 4096
EXAMPLES = 20
FILTERS = {"no filter": None, "filter keeps 25%": 4, "filter keeps 1%": 100}
# Each stage is a rank, and how many rows it hands on. Those of the last may be refined exactly.
SETUPS = [
    [(128, 1024)],
    [(256, 1024)],
    [(768, 128)],
    [(128, 2048), (768, 128)],
    [(128, 4096), (768, 128)],
    [(128, 12_500), (768, 128)],
    [(256, 2048), (768, 128)],
]


class Stage:
    """The embeddings as `PCA<rank>,SQ8`."""

    def __init__(self, sample, rank):
        self.rank = rank = min(rank, sample.shape[1])
        pca = faiss.PCAMatrix(sample.shape[1], rank)
        kind, metric = faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT
        self.index = faiss.IndexPreTransform(pca, faiss.IndexScalarQuantizer(rank, kind, metric))
        self.index.train(sample)
        self.mean = faiss.vector_to_array(pca.mean)
        self._directions = faiss.vector_to_array(pca.A).reshape(rank, -1)

    @cached_property
    def _codes(self):
        quantized = faiss.downcast_index(self.index.index)
        return faiss.vector_to_array(quantized.codes).reshape(-1, self.rank)

    def scores(self, query, rows):
        """Of these rows. Decoding is faster than a range search, or a search for them all."""
        weights, step = self._directions @ query, (1 << 18) // self.rank
        parts = np.split(rows, range(step, len(rows), step))
        scores = [self.index.index.sa_decode(self._codes.take(part, 0)) @ weights for part in parts]
        return np.concatenate(scores) + query @ self.mean

    def uncentred(self, query):
        """PCAMatrix takes the mean from a query too, which would change the ranking."""
        return (query + self.mean)[None]


class WithFaiss(CompressedIndex):
    """A compressed index whose estimates of the embedding's share come from FAISS."""

    def __init__(self, index, layout, stages):
        vars(self).update(vars(index))
        self._layout, self._stages = layout, stages

    def _estimate(self, vector, k, keep):
        query, known = self._layout.embedding_of(vector), self._plain_scores(vector)
        if np.ptp(known) == 0:
            rows, scores = self._search(query, keep)
            return rows, scores + known[0]
        # FAISS cannot add a score of each row's own. It gets our pruning by the known words.
        rows = np.arange(len(known)) if keep is None else np.flatnonzero(keep)
        if len(rows) > 16_384:
            finest = partial(self._stages[-1][0].scores, query)
            rows = rows[_within_reach(known[rows], k, finest, rows)]
        for codes, count in self._stages:
            scores = known[rows] + codes.scores(query, rows)
            best = np.sort(_top(scores, count))
            rows, scores = rows[best], scores[best]
        return rows, scores

    def _search(self, query, keep):
        (first, shortlist), (last, count) = self._stages[0], self._stages[-1]
        selector = None if keep is None else row_selector(keep)
        index, options = first.index, faiss.SearchParameters(sel=selector)
        if last is not first:
            index, coarse = faiss.IndexRefine(first.index, last.index), options
            options = faiss.IndexRefineSearchParameters(
                k_factor=shortlist / count, base_index_params=coarse
            )
        [scores], [rows] = index.search(first.uncentred(query), count, params=options)
        return rows[rows >= 0], scores[rows >= 0] + query @ first.mean


def read_features(source, model):
    if source.is_file():
        return np.load(source).astype(np.float32)
    from composight_training.backbones import Backbone  # It needs torch, and a file does not.

    photos = [file.path for file in scan_folder(source).files]
    return Backbone.from_model(model.path).features(photos)


def image_vectors(model, features):
    missing = model.manifest.recipe.width - features.shape[1]
    return model.image_vectors(np.pad(features, ((0, 0), (0, missing))))


def query_vectors(recognizer, real):
    """By kind. None reads the joint block, which is sketched alike in every set-up."""
    layout, kinds = recognizer.model.layout, defaultdict(list)
    # A miss is rare, so it takes many texts to tell the set-ups apart.
    qualities, things = QUALITIES.split(), THINGS.split()
    pairs = [
        f"{a} {b}"
        for turn in range(3)
        for a, b in zip(qualities, np.roll(things, turn), strict=True)
    ]
    for text in queries(recognizer)["free words"] + pairs:
        plan = recognizer.plan(recognizer.parser.parse(text))
        if layout.reads_embedding(plan.vector) and not layout.joint_of(plan.vector).any():
            known = plan.query.attributes or plan.query.object
            kinds["free and known words" if known else "free words"].append(plan.vector)
    random = np.random.default_rng(2)
    photos = random.choice(real, EXAMPLES)
    photos += NOISE * real.std(axis=0) * random.standard_normal(photos.shape, np.float32)
    for vector in image_vectors(recognizer.model, photos):
        kinds["example image"].append(recognizer.plan(Query(), like=vector).vector)
    return [(kind, vector) for kind, vectors in kinds.items() for vector in vectors]


def build(folder, model, real, size, vectors):
    """Each set-up with the bytes of an image's codes, and the exact scores [queries, size]."""
    exact, ours = np.empty((len(vectors), size), np.float32), None
    for start, features in chunks(real, size):
        images = image_vectors(model, features)
        embeddings = np.ascontiguousarray(model.layout.embedding_of(images))
        if ours is None:
            ours = CompressedIndex.fit(folder / "index.rows", model, images[:SAMPLE], size)
            ranks = {rank for stages in SETUPS for rank, _ in stages}
            codes = {rank: Stage(embeddings[:SAMPLE], rank) for rank in ranks}
        ours.add(1 + start + np.arange(len(images)), images)
        for each in codes.values():
            each.index.add(embeddings)
        exact[:, start : start + len(images)] = vectors @ images.T
    setups = {"ours": (ours, sum(own.values[0].nbytes for _, own in ours._sketches[1:]))}
    for stages in SETUPS:
        name = ", then ".join(f"PCA{rank},SQ8 best {count}" for rank, count in stages)
        index = WithFaiss(ours, model.layout, [(codes[rank], count) for rank, count in stages])
        setups[name] = index, sum(codes[rank].rank for rank, _ in stages)
    return setups, exact


def measure(setups, asked, exact, keep):
    """Milliseconds and recall of each query, by set-up and kind."""
    runs, names = defaultdict(list), list(setups)
    for turn, ((kind, vector), scores) in enumerate(zip(asked, exact, strict=True)):
        bar = np.partition(scores if keep is None else scores[keep], -TOP)[-TOP]
        for name in np.roll(names, turn):
            start = time.process_time()
            keys, _ = setups[name][0].search(vector, TOP, keep)
            seconds = time.process_time() - start
            # An image that ties with the fifth best, to float32's rounding, is as right as it is.
            found = (scores[keys - 1] >= bar - 1e-5 * abs(bar)).sum()
            runs[name, kind].append((1000 * seconds, found / TOP))
    return runs


def print_table(title, setups, runs):
    kinds = {kind: len(own) for (_, kind), own in runs.items()}
    print(f"\n{title}: median ms / 95th percentile / recall at {TOP}\n")
    print("| Set-up | Bytes |", *(f"{kind} ({count}) |" for kind, count in kinds.items()))
    print("|---" * (2 + len(kinds)) + "|")
    for name, (_, size) in setups.items():
        cells = [
            f"{np.median(times):.1f} / {np.quantile(times, 0.95):.1f} / {recalls.mean():.3f} |"
            for times, recalls in (np.transpose(runs[name, kind]) for kind in kinds)
        ]
        print(f"| {name} | {size} |", *cells, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("features", type=Path)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    recognizer, size = Recognizer.load(arguments.model, "cpu"), arguments.rows
    real = read_features(arguments.features, recognizer.model)
    asked = query_vectors(recognizer, real)
    with tempfile.TemporaryDirectory(dir=arguments.work) as work:
        vectors = np.array([vector for _, vector in asked])
        setups, exact = build(Path(work), recognizer.model, real, size, vectors)
        print(f"{size} rows, FAISS {faiss.__version__}. Bytes are of one embedding, in memory.")
        for title, step in FILTERS.items():
            keep = None if step is None else np.arange(size) % step == 0
            print_table(title, setups, measure(setups, asked, exact, keep))


if __name__ == "__main__":
    main()
