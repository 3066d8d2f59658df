"""The `composight` command."""

import os

# Read once, when NumPy is imported. By default, each of OpenBLAS's threads spins for 2^28 cycles
# after a product, on a core that the backbone needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
