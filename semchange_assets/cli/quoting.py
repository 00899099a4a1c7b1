"""A concordance line in the terminal."""

from collections.abc import Mapping
from typing import Any

from semchange_assets.cli.terminal import plain
from semchange_assets.warehouse.table import shorten


def quoted(use: Mapping[str, Any]) -> str:
    source = f"{use['year']}, {use['author'] or 'anonymous'}, {shorten(use['title'], 40)}"
    return plain(f"  {source}: {use['left_context']}[{use['match']}]{use['right_context']}")
