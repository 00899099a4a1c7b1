"""A word's verdict in the report."""

from collections.abc import Mapping
from typing import Any

from semchange_assets.report.parts import Headline


def word_headline(row: Mapping[str, Any], sentence: str, has_lines: bool) -> Headline:
    return Headline(
        sentence,
        row["verdict"],
        word=row["word"],
        opens={"key": row["word"]} if has_lines else None,
    )
