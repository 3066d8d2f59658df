"""Hundreds of galleries open the same few tiny graphs, and each load optimises its graph anew."""

from copy import copy
from pathlib import Path

from composight.model import sessions

_LARGEST = 4 << 20
_loaded = {}


def keep_small_graphs(patch):
    """By their bytes, so a file that is changed or damaged is loaded as it would always be."""
    load = sessions._open_on_cpu

    def kept(path, options):
        if Path(path).stat().st_size > _LARGEST:
            return load(path, options)
        key = Path(path).read_bytes(), options.intra_op_num_threads
        if key not in _loaded:
            _loaded[key] = load(path, options)
        return copy(_loaded[key])

    patch.setattr(sessions, "_open_on_cpu", kept)
