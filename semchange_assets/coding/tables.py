"""The researcher's own categories."""

import polars as pl

from semchange_assets.engine.columns import SHARE, bin_column, study_column
from semchange_assets.engine.table import Table, column
from semchange_assets.foundation.tables.codes import HitCodes, Shares
from semchange_assets.inference.verdicts import BEYOND_CHANCE, GENRE, NO_EVIDENCE, TOO_LITTLE_DATA


class ImportedCodes(HitCodes):
    """A cell in one of the other columns of the concordance that a study's `hits` names."""


class WorkbookCodes(HitCodes):
    """A cell in one of the review workbook's columns that a study's `codes` names."""


class CodeShares(Shares):
    """A value of a coded column in a bin, among the hits that count as a random sample.

    Where parts of a bin are coded in different proportions, `share` weighs each by its size.
    """

    bin: str = bin_column()
    code: str = column("The column's heading.")
    value: str = column("The category.")

    key = ("bin", "code", "value")


class ReadingShares(Shares):
    """The same as `code_shares`, for the column `reading`."""

    bin: str = bin_column()
    reading: str = column("The category.")

    key = ("bin", "reading")


class CodeTests(Table):
    """A coded column, and whether its shares differ over time."""

    study: str = study_column()
    code: str = column("The column's heading.", unique=True)
    coded: pl.Int64 = column("The hits that have a value in it.", ge=1)
    hits: pl.Int64 = column("Those of them that count as a random sample.", ge=0)
    waiting: pl.Int64 = column(
        "Hits for which no coded one stands yet, as those of new texts. The shares leave them out.", ge=0
    )
    change_bin: str = bin_column("The first bin after the clearest difference.", nullable=True)
    p_value: float = column("By shuffling the dates among authors.", **SHARE)
    p_adjusted: float = column("The same, Holm-adjusted over the study's columns.", **SHARE)
    within_genre: str = column(
        "holds, fails or untestable; empty with one genre, or no difference.",
        nullable=True,
        isin=["holds", "fails", "untestable"],
    )
    verdict: str = column(
        "beyond_chance, genre (beyond chance, but not within genres), no_evidence or too_little_data.",
        isin=[BEYOND_CHANCE, GENRE, NO_EVIDENCE, TOO_LITTLE_DATA],
    )
