"""A study of variants in the terminal."""

from collections.abc import Iterator
from typing import Any

from semchange_assets.analyses.variants.settings import VariantSettings
from semchange_assets.analyses.variants.tables import VariantShares
from semchange_assets.analyses.variants.wording import Story, shown_variants
from semchange_assets.engine.scan import Scan
from semchange_assets.report.parts import percent
from semchange_assets.report.terminal import grid, heading


def findings(scan: Scan, name: str, study: VariantSettings) -> Iterator[Any]:
    yield heading(f"Findings for {name}: {study.summary()}")
    for story in (Story(scan, shape) for shape in shown_variants(scan, name)):
        said = story.headline()
        yield f"{said.sentence} {said.caveat}".strip()
        yield from story.outliers()
        shares = scan(VariantShares).filter(variant=story.shape["variant"]).sort("bin")
        rows = shares.select(
            "bin",
            "variant",
            "hits",
            "authors",
            *(percent(name).alias(name) for name in ("share", "lower", "upper")),
        ).collect()
        yield ""
        yield grid(rows.columns, rows.rows())
        if len(story.summaries):
            yield story.listing()
