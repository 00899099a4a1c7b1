"""Concordance lines and printed forms in the terminal."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.cli.terminal import plain
from semchange_assets.warehouse.table import shorten

MOST_FORMS = 20


def quoted(use: Mapping[str, Any]) -> str:
    source = f"{use['year']}, {use['author'] or 'anonymous'}, {shorten(use['title'], 40)}"
    return plain(f"  {source}: {use['left_context']}[{use['match']}]{use['right_context']}")


def printed_forms(forms: pl.Series) -> str:
    counted = forms.rename("form").value_counts().sort("count", "form", descending=[True, False])
    listed = ", ".join(f"{shorten(form, 40)} {count:,}" for form, count in counted.head(MOST_FORMS).rows())
    rest = counted[MOST_FORMS:]
    more = f", and {len(rest):,} more forms with {rest['count'].sum():,} uses" if len(rest) else ""
    return plain(f"Printed as: {listed}{more}.")
