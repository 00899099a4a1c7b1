"""A study's findings in the terminal."""

from collections.abc import Iterator

import polars as pl
from rich.console import RenderableType

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.change import (
    ChangeTests,
    OrdinaryFrames,
    Robustness,
    ShiftDrivers,
)
from semchange_assets.analyses.constructions.tables.counts import CollocateClasses, ConstructionFrequencies
from semchange_assets.analyses.constructions.tables.hits import BootstrapClusterStats
from semchange_assets.analyses.constructions.tables.profile import (
    Collexemes,
    PeriodCollexemes,
    PeriodMergers,
    TypeStandings,
)
from semchange_assets.analyses.constructions.wording import (
    lead,
    state_profile,
    state_verdicts,
    statements,
)
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.coding.tables import CodeTests
from semchange_assets.coding.wording import state_code
from semchange_assets.engine.scan import Scan
from semchange_assets.inference.verdicts import label
from semchange_assets.report.terminal import grid, heading

COMMONEST = 4


def findings(scan: Scan, name: str, study: StudySettings) -> Iterator[RenderableType]:
    yield heading(f"Findings for {name}: {study.summary()}")
    commonest = (
        scan(Attestations)
        .filter(status="kept")
        .drop_nulls("collocate")
        .group_by("bin", "collocate")
        .len()
        .sort("len", "collocate", descending=[True, False])
        .group_by("bin")
        .agg(pl.col("collocate").head(COMMONEST).str.join(", ").alias("commonest collocates"))
    )
    share = pl.format("{} {}%", "collocate_pos", (100 * pl.col("share")).round().cast(pl.Int32))
    classes = scan(CollocateClasses).group_by("bin").agg(classes=share.sort().str.join(", "))
    clusters = scan(BootstrapClusterStats).group_by("bin").agg(clusters=pl.mean("optimal_k").round(1))
    rows = scan(ConstructionFrequencies).select(
        "bin", "hits", pl.col("hits_per_million").round(1).alias("per million"), "types"
    )
    for more in (clusters, *[classes] * (len(study.collocate) > 1), commonest):
        rows = rows.join(more, on="bin", how="left")
    table = rows.sort("bin").collect()
    yield grid(table.columns, table.rows())
    yield ""
    drivers = scan(ShiftDrivers).sort("contribution", descending=True)
    tests, controls, named = (
        each.collect().to_dicts() for each in (scan(ChangeTests), scan(Robustness), drivers)
    )
    verdict, sentence, _ = lead(tests, controls, named)
    yield f"{label(verdict).upper()}. {sentence}"
    yield ""
    yield from state_verdicts(statements(tests, controls, scan(OrdinaryFrames).collect(), named))
    yield ""
    yield from state_profile(
        *(scan(table).collect() for table in (Collexemes, PeriodCollexemes, TypeStandings, PeriodMergers))
    )
    yield from map(state_code, scan(CodeTests).collect().to_dicts())
