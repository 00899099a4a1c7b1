"""The record of a study's sample to code. It is the researcher's, so it lies beside their review files."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.coding.method import code_sample
from semchange_assets.coding.method.code_sample import ID, LEAST_CODED, NONE_DRAWN
from semchange_assets.coding.method.corrections import follow_hits
from semchange_assets.coding.review_sheet import SAMPLE_ENDING, listed_rows, review_files
from semchange_assets.coding.tables import CodeShares, CodeTests, ReadingShares
from semchange_assets.engine.records import Step
from semchange_assets.engine.scan import last_published
from semchange_assets.engine.store import Store
from semchange_assets.project.durable import replacing
from semchange_assets.project.errors import SettingsError


def sample_path(root: Path, study: str) -> Path:
    return root / f"{study}{SAMPLE_ENDING}"


def read_sample(path: Path) -> pl.DataFrame:
    if not path.exists():
        return NONE_DRAWN
    try:
        return pl.read_parquet(path.read_bytes()).select(NONE_DRAWN.columns).cast(NONE_DRAWN.schema)
    except pl.exceptions.PolarsError:
        raise SettingsError(
            f"{path.name}, which records the sample to code, is damaged. Restore it, or delete it: the "
            "sample is then taken from the workbook's column sample_order."
        ) from None


def write_sample(path: Path, drawn: pl.DataFrame) -> None:
    with replacing(path) as staging:
        drawn.write_parquet(staging)


def recover_sample(project: Project, study: str, hits: pl.DataFrame, seed: int, size: int) -> pl.DataFrame:
    """For a study without a record: the sample that its review files list, or that the last run counted."""
    store, stage = Store(project.data), f"{study}/{ReadingShares.table_name()}"
    if (run := store.record(Step(stage))) and run.rows(CodeTests.table_name()):
        seed = run.fingerprint.settings.get("seed", seed)
        for label in last_published(store, stage, CodeShares).collect()["bin"].unique():
            is_inside = pl.col("year").cast(pl.Int32).is_between(int(label[:4]), int(label[5:]))
            hits = hits.with_columns(bin=pl.when(is_inside).then(pl.lit(label)).otherwise("bin"))
    rows = listed_rows(review_files(project.root, study))
    places = {name: int(row["sample_order"]) for name, row in rows.items() if row["sample_order"].isdecimal()}
    # A sheet from which rows of the sample were deleted may hold only those that caught the eye.
    numbers = enumerate(sorted(set(places.values())), 1)
    last = max((place for count, place in numbers if count >= LEAST_CODED * place), default=0)
    followed = follow_hits(rows.values(), hits.iter_rows(named=True)) if last else {}
    trusted = {name: place for name, place in places.items() if place <= last}
    return code_sample.first_draw(
        hits, {now: trusted.get(then) for then, now in followed.items()}, seed, size
    )


class Sample:
    """The sample as it is offered now. `keep` must come before anyone's code for it is saved."""

    def __init__(
        self, project: Project, study: str, hits: pl.DataFrame, coded: Collection[str], size: int
    ) -> None:
        self.path, seed = sample_path(project.root, study), project.settings.seed
        drawn = self._stored = read_sample(self.path)
        if drawn.is_empty():
            drawn = recover_sample(project, study, hits, seed, size)
        drawn = code_sample.renamed(drawn, hits)
        offered = code_sample.offer(code_sample.with_lots(hits, drawn, seed), coded, size)
        self._drawn = code_sample.as_drawn(offered, drawn)
        self.hits = hits.join(offered.select(ID, "sample_order"), on=ID, how="left", maintain_order="left")

    def keep(self) -> None:
        if not self._drawn.equals(self._stored):
            write_sample(self.path, self._drawn)
