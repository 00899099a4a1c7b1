"""The researcher's own columns, for any kind of study."""

import polars as pl

from semchange_assets.engine.columns import NOT_EMPTY, study_column
from semchange_assets.engine.table import Table, column


class HitCodes(Table):
    """A hit's value in a column of the researcher's own: of a concordance, or of the review workbook."""

    study: str = study_column()
    attestation_id: str = column("The hit, as in `attestations` or `variant_hits`.")
    code: str = column("The column's heading.")
    value: str = column("What stands in it.", **NOT_EMPTY)

    key = ("attestation_id", "code")


class Shares(Table):
    """The columns of any category's share in a group of hits."""

    study: str = study_column()
    hits: pl.Int64 = column("Its hits there.", ge=0)
    authors: pl.Int64 = column("The authors of all hits there. A few years’ anonymous texts are one.", ge=1)
    share: float = column("Its share of those hits.", ge=0, le=1)
    lower: float = column("The lower end of a 95% interval that counts authors.", ge=0, le=1)
    upper: float = column("Its upper end.", ge=0, le=1)

    @staticmethod
    def check_share_lies_in_its_interval() -> pl.Expr:
        return pl.col("share").is_between("lower", "upper")
