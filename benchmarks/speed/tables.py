"""The sections' results, as Markdown tables."""

from collections import defaultdict
from statistics import median

import numpy as np

from benchmarks.accuracy.profiles import change

MILLION = 1_000_000


def show(results):
    rows = []
    for section, rows_of in _ROWS:
        if section in results:
            rows += rows_of(results[section])
        else:
            rows.append([f"Section `{section}`", "Not run", "", ""])
    _table(["Work", "Composight", "Baseline", "Ratio"], rows)
    if galleries := _by_size(results.get("galleries", []) + results.get("million", [])):
        _table(["Images", *(f"{size:,}" for size in galleries)], _growth(galleries.values()))
    if MILLION in galleries:
        against = "Against flat FAISS, pooled output", "Against flat FAISS, all features"
        _table([f"Search of {MILLION:,}", "Recall at 5", *against], _million(galleries[MILLION]))
    if costs := results.get("accuracy", {}) | results.get("fast-accuracy", {}):
        _table(["Accuracy", "Measure", "Value", "Reference", "Difference"], _accuracy(costs))
    if "first-run" in results:
        _table(["First run", ""], _first_run(results["first-run"]))


def _first_run(found):
    yield ["Until the page shows progress", "{page_seconds:.0f} s".format(**found)]
    yield ["Until a search finds a photo", "{seconds:.0f} s".format(**found)]
    yield ["CPU time", "{cpu_seconds:.0f} s".format(**found)]
    yield ["Peak memory", "{memory_gb:.2f} GB".format(**found)]
    yield ["Left on disk", "{disk_gb:.2f} GB".format(**found)]


def _recognition(found):
    small, large = found["small"], found["large"]
    yield _faster("Recognition, 224 × 224", small["ours"], "Peer", small["peer"])
    yield _faster("The same", small["ours"], "transformers", small["transformers"])
    yield _faster("Recognition, 12 megapixels", large["ours"], "Peer", large["peer"])
    yield _faster("Recognition, `--profile fast`", small["fast"], "Peer", small["peer"])


def _texts(found):
    for kind, times in found.items():
        ours, best = np.array(times["ours"]), min(times["peer"])
        cells = f"{median(ours):.1f} ms", f"Peer's embedding alone: {best:.0f} ms"
        yield [f"Search for {kind}", *cells, _spread(best / ours, "×", 1)]


def _faster(work, ours, name, theirs):
    cells = f"{median(ours):.1f} images/s", f"{name}: {max(theirs):.1f} images/s"
    return [work, *cells, _spread(np.array(ours) / max(theirs), "×", 1)]


def _accuracy(found):
    for model, figures in found.items():
        for name, figure in figures.items():
            cells = f"{figure['value']:.1f}", f"{figure['reference']:.1f}"
            yield [model, name, *cells, change(figure)]


def _million(gallery):
    for kind in ("known words", "free words"):
        for filtered in (False, True):
            own = gallery[kind, filtered]
            yield [
                f"{kind.capitalize()}{', filter of 1%' * filtered}",
                f"{own['recall']:.3f}",
                f"{gallery['flat_pooled_ms'] / own['p95_ms']:.0f}×",
                f"{gallery['flat_features_ms'] / own['p95_ms']:.0f}×",
            ]


def _open_world(found):
    closed = np.array(found["closed"])
    for world, work in (("open", "Open world, 158 × 309"), ("unmasked", "The same, with no mask")):
        added = 100 * (found[world] / closed - 1)
        cells = f"{median(found[world]):.0f} ms", f"Closed world: {median(closed):.0f} ms"
        yield [work, *cells, _spread(added, "% more", 0)]


def _index(found):
    shares = 100 * np.array(found["ours"]) / found["bare"]
    yield [
        "`composight index`",
        f"{median(found['ours']):.1f} images/s after {median(found['start_seconds']):.1f} s",
        f"Bare encoder: {median(found['bare']):.1f} images/s",
        _spread(shares, "%", 0),
    ]


def _galleries(lines):
    rescan = next(line for line in lines if "rescan_s" in line)
    cell = f"{rescan['rescan_s']:.1f} s, {rescan['read']} read"
    yield [f"Rescan of {rescan['files']:,} files", cell, "", ""]
    switch = next(line for line in lines if "switch_s" in line)
    yield [
        f"Switch of models, {switch['images']:,} images",
        f"{switch['switch_s']:.1f} s",
        f"Embedding again: {switch['embedding_s']:,.0f} s",
        f"{switch['times_faster']:,.0f}×",
    ]


def _starts(found):
    yield _share("Start to ready", found["seconds"], "{:.1f} s")
    yield _share("Memory when ready", found["megabytes"], "{:,.0f} MB")


def _memory(found):
    yield _share("Memory after the requests", found["megabytes"], "{:,.0f} MB")


def _share(work, found, form):
    ours, best = np.array(found["ours"]), min(found["peer"])
    shares = 100 * ours / best
    cells = form.format(median(ours)), f"Peer: {form.format(best)}"
    return [work, *cells, _spread(shares, "%", 0)]


_ROWS = [
    ("requests", _recognition),
    ("texts", _texts),
    ("open-world", _open_world),
    ("index", _index),
    ("galleries", _galleries),
    ("starts", _starts),
    ("requests", _memory),
]


def _by_size(lines):
    """For each gallery size, its own figures by name, and its searches' by (kind, filtered)."""
    sizes = defaultdict(dict)
    for line in lines:
        if "queries" in line:
            sizes[line["images"]][line["queries"], line.get("filtered", False)] = line
        elif "images" in line:
            sizes[line["images"]] |= line
    return sizes


def _growth(galleries):
    def row(name, cell):
        return [name, *map(cell, galleries)]

    def search(name, *key):
        return row(
            f"{name}, p50 / p95 ms", lambda g: "{p50_ms:.1f} / {p95_ms:.1f}".format(**g[key])
        )

    def recall(gallery):
        return min(each.get("recall", 1) for each in gallery.values() if isinstance(each, dict))

    return [
        row("Index", lambda g: g["index"]),
        search("Known words", "known words", False),
        search("With the filter", "known words", True),
        search("Free words", "free words", False),
        search("With the filter", "free words", True),
        search("Like an image", "like", False),
        search("A product's code", "a code", False),
        search("A shop's page, known words", "shop, known words", False),
        search("A shop's page, free words", "shop, free words", False),
        search("A shop's page, no words", "shop, no words", False),
        search("A page at offset 9,000", "deep page", False),
        row("The index on disk, bytes a photo", lambda g: f"{g['index_bytes']:,}"),
        row("Lowest recall at 5, of the texts", lambda g: f"{recall(g):.3f}"),
        row("Flat FAISS, all features, ms", lambda g: f"{g['flat_features_ms']:,.0f}"),
        row("Flat FAISS, pooled output, ms", lambda g: f"{g['flat_pooled_ms']:,.0f}"),
        row("Building the index, s", lambda g: f"{g['build_s']:.1f}"),
        row("Opening the gallery, s", lambda g: f"{g['start_s']:.1f}"),
        row("Peak memory to build, GB", lambda g: f"{_gigabytes(g['build_mb']):.2f}"),
        row("Peak memory to serve, GB", lambda g: f"{_gigabytes(g['serve_mb']):.2f}"),
    ]


def _gigabytes(mebibytes):
    return mebibytes * 2**20 / 1e9


def _spread(values, unit, digits):
    middle, low, high = (f"{each:.{digits}f}" for each in np.quantile(values, [0.5, 0, 1]))
    return f"{middle}{unit} ({low} to {high})" if len(values) > 1 else f"{middle}{unit}"


def _table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print()
