"""Study how words and constructions change meaning."""

import os

from platformdirs import user_cache_path

# numba would otherwise keep compiled kernels beside the source, in site-packages.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("semchange") / "numba"))
