"""The sentences of listed terms."""

import polars as pl

from semchange_assets.analyses.senses.tables import Coordinations
from semchange_assets.engine.table import Scan
from semchange_assets.foundation.quoting import quote


def quote_terms(scan: Scan, uses: pl.DataFrame) -> pl.DataFrame:
    """Adds a line to each use of a listed term, which `doc_id` and `position` name."""
    key = ["doc_id", "position"]
    places = scan(Coordinations).select(*key, "passage", "char_start", "char_end")
    found = places.join(uses.lazy().select(key).unique(), on=key).collect(engine="streaming")
    return quote(scan, uses.join(found, on=key, maintain_order="left"))
