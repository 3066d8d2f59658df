"""The default text tower's vectors for the built-in model's prompts, which take minutes to read.

`python -m tests.builtin_prompts` writes them. A prompt that they lack is read as any other is.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save
from xxhash import xxh3_64_intdigest

from composight.arrays import Floats


def vectors_file(digest: str) -> Path:
    return Path(__file__).with_name(f"builtin_prompts-{digest[:16]}.safetensors")


def stored_vectors(digest: str, texts: Sequence[str]) -> dict[str, Floats]:
    """Those of `texts` that are stored for the weights with this digest."""
    if not (path := vectors_file(digest)).exists():
        return {}
    stored = load_file(path)
    rows = dict(zip(stored["keys"].tolist(), stored["rows"], strict=True))
    found = ((text, rows.get(_key(text))) for text in texts)
    return {text: stored["mean"] + stored["steps"] * row for text, row in found if row is not None}


def store_vectors(digest: str, texts: Sequence[str], vectors: Floats) -> None:
    """In 8 bits, which moves them far less than the tower's own int8 does."""
    mean = vectors.mean(axis=0)
    steps = np.abs(vectors - mean).max(axis=0) / 127
    rows = np.rint((vectors - mean) / steps).astype(np.int8)
    keys = np.array([_key(text) for text in texts], np.uint64)
    vectors_file(digest).write_bytes(
        save({"keys": keys, "rows": rows, "mean": mean, "steps": steps})
    )


def _key(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace"))
