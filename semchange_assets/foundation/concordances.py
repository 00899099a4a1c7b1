"""A study's concordance, read for a stage."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from semchange_assets.engine.build import Build
from semchange_assets.engine.exports import unguarded
from semchange_assets.project.bins import bins_of
from semchange_assets.project.errors import SemchangeError, SettingsError

if TYPE_CHECKING:
    from semchange_assets.corpus.concordance import Concordance

SOURCE = "the concordance"
CAUTIONS = {
    "all_rows_read": "Every row can be used, and leaves no doubt of its date or its codes.",
    "sources_known": "Every row names its author or its source.",
}
MOST_LOST = 0.1


def import_concordance(build: Build, coded: Sequence[str] = ()) -> "Concordance":
    """The stage declares `SOURCE`, `CAUTIONS`, and the settings `bins`, `year_in_name` and `columns`."""
    from semchange_assets.corpus.concordance import read_concordance

    path, study, name = build.sources[SOURCE], build.settings, str(build.stage.study)
    read = read_concordance(
        path, name, bins_of(study.bins), study.year_in_name, study.columns, coded, study.get("codes")
    )
    lost = f"{len(read.problems):,} rows of {path.name} cannot be used: {'; '.join(read.problems[:5])}."
    if len(read.problems) > MOST_LOST * (len(read.hits) + len(read.problems)):
        raise SemchangeError(f"{lost} Mend or remove them.")
    if not read.hits:
        raise SettingsError(f"No row of {path.name} falls in the bins. Correct [bins], or the file.")
    if read.problems:
        build.caution("all_rows_read", lost)
    for doubt, count in read.doubts.items():
        build.caution("all_rows_read", f"In {count:,} rows of {path.name}, {doubt}.")
    if coded and not any(hit["author"] for hit in read.hits):
        build.caution(
            "sources_known",
            "No row has an author, so the texts of a fifth of a bin count as one author's. Name the column "
            'of authors, speakers or texts, as in columns = { author = "file" }.',
        )
    elif read.unsourced:
        build.caution(
            "sources_known",
            f"{read.unsourced:,} rows name no author or source, so a fifth of a bin counts as one author.",
        )
    if read.out_of_range:
        build.caution(
            "all_rows_read", f"{read.out_of_range:,} rows lie outside the bins. Widen [bins] to use them."
        )
    read.hits = [_as_typed(hit) for hit in read.hits]
    return read


def _as_typed(cells: Any) -> Any:
    if isinstance(cells, dict):
        return {name: _as_typed(cell) for name, cell in cells.items()}
    return unguarded(cells) if isinstance(cells, str) else cells


def codes_of(hits: Sequence[dict[str, Any]]) -> pl.DataFrame:
    rows = [(hit["attestation_id"], *each) for hit in hits for each in hit["codes"].items()]
    return pl.DataFrame(rows, dict.fromkeys(("attestation_id", "code", "value"), pl.String), orient="row")
