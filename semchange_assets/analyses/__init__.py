"""One package for each analysis. `registry.py` lists them."""
