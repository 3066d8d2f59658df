"""One self-contained HTML page about an evaluation: no script, and nothing fetched."""

import base64
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from composight import images
from composight.model import Model
from composight.vocabulary.composition import Composition
from composight_training.datasets.worlds import World
from composight_training.evaluation.figures import Evaluation
from composight_training.evaluation.outcome import Outcome
from composight_training.evaluation.retrieval import TOP, Search, Searcher
from composight_training.evaluation.trial import Trial
from composight_training.metrics.curve import Curve

REPORT_OPENING = r"<!doctype html>.{0,300}<title>Model \w+ on [^<]*</title>\s<style>\s+:root"

_HEAT_MAP_WORDS = 40
_EDGES = 16
_CONFUSIONS = 9
_QUERIES = 4


def report_html(outcome: Outcome, figures: Evaluation) -> str:
    trial = outcome.trial
    shown = {origin: _some(searches) for origin, searches in outcome.searches.items()}
    return render_page(
        "report.html",
        figures=figures,
        manifest=trial.model.manifest,
        dataset=trial.dataset.root.resolve().name,
        curve=_curve(Curve(outcome.recognised.standings)),
        heat_map=_heat_map(trial.model),
        edges=_edges(trial.model),
        confusions=_confusions(outcome),
        searches=shown | {"new": _some(_new_searches(trial))},
        truths=trial.truths,
        thumbnail=lambda row: thumbnail_url(trial.samples[row].image),
    )


def render_page(template: str, **values: object) -> str:
    pages = Environment(
        loader=PackageLoader("composight_training.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(values)


def thumbnail_url(image: Path) -> str:
    jpeg = images.thumbnail(images.read(image))
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _curve(curve: Curve) -> list[tuple[float, float]]:
    """(unseen, seen) accuracy at no more than a few hundred biases."""
    steps = curve.steps()
    biases = np.concatenate([[-1e9], steps[:: len(steps) // 200 + 1], [1e9]])
    seen, unseen = curve.at(biases)
    return list(zip(unseen.tolist(), seen.tolist(), strict=True))


def _heat_map(model: Model) -> dict[str, Any]:
    """Of a large vocabulary, the words that are in the most seen compositions."""
    vocabulary, seen = model.vocabulary, model.manifest.seen
    pairs = {(name, each.object) for each in seen for name in each.attributes}

    def commonest(names: Sequence[str], counts: Counter[str]) -> list[int]:
        order = sorted(range(len(names)), key=lambda at: -counts[names[at]])
        return sorted(order[:_HEAT_MAP_WORDS])

    rows = commonest(vocabulary.attributes, Counter(name for name, _ in pairs))
    columns = commonest(vocabulary.objects, Counter(name for _, name in pairs))
    objects = [vocabulary.objects[at] for at in columns]
    values = model.feasibility[np.ix_(rows, columns)]
    estimates = values[(values > -1) & (values < 1)]
    return {
        "objects": objects,
        "rows": {
            vocabulary.attributes[at]: row for at, row in zip(rows, values.tolist(), strict=True)
        },
        "seen": pairs,
        "low": float(estimates.min()) if estimates.size else -1.0,
        "high": float(estimates.max()) if estimates.size else 1.0,
        "is_whole": values.shape == model.feasibility.shape,
    }


def _edges(model: Model) -> list[tuple[str, str, float]]:
    """(from, to, weight), strongest first, without self-loops."""
    if model.graph is None:
        return []
    names = [*model.vocabulary.attributes, *model.vocabulary.objects]
    weights = model.graph * (1 - np.eye(len(names), dtype=np.float32))
    strongest = np.argsort(-np.abs(weights), axis=None, kind="stable")[:_EDGES]
    ends = zip(*np.unravel_index(strongest, weights.shape), strict=True)
    return [(names[j], names[i], float(weights[i, j])) for i, j in ends if weights[i, j]]


def _confusions(outcome: Outcome) -> list[tuple[Composition, Composition, list[int]]]:
    rows = defaultdict(list)
    for row, (truth, answer) in enumerate(
        zip(outcome.trial.truths, outcome.recognised.answers, strict=True)
    ):
        if answer is not None and answer != truth:
            rows[truth, answer].append(row)
    commonest = sorted(rows, key=lambda pair: -len(rows[pair]))[:_CONFUSIONS]
    return [(*pair, rows[pair]) for pair in commonest]


def _new_searches(trial: Trial) -> list[Search]:
    """Feasible compositions that neither the model nor the data set names, or bare objects."""
    model, named = trial.model, {*trial.model.declared, *trial.closed_world}
    world = World(model.vocabulary, model.manifest.max_attributes)
    drawn = world.sample(2000, np.random.default_rng(0))
    drawn = drawn[drawn.feasibility(model.feasibility) >= model.manifest.feasibility_threshold]
    queries = [*map(model.vocabulary.decode, drawn.attributes.tolist(), drawn.objects.tolist())]
    queries = [query for query in queries if query not in named] or [
        bare for name in model.vocabulary.objects if (bare := Composition((), name)) not in named
    ]
    searcher = Searcher(trial)
    queries.sort(key=lambda query: -min(int(searcher.relevant(query).sum()), TOP))
    return [searcher.search(query) for query in queries[:_QUERIES]]


def _some(searches: Sequence[Search]) -> list[Search]:
    """Drawn by lot, not by how well they went; first those with enough images to fill a row."""
    drawn = [searches[at] for at in np.random.default_rng(0).permutation(len(searches))]
    return sorted(drawn, key=lambda search: -min(search.relevant, TOP))[:_QUERIES]
