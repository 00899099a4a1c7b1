"""The researcher's corrections, which overrule every rule."""

from collections.abc import Sequence

import polars as pl

BY_HAND = "excluded in the review"
OTHER_CLASS = "X"


def default_class(wanted: Sequence[str]) -> str:
    """The class of a collocate that was typed, not tagged."""
    return wanted[0] if len(wanted) == 1 else OTHER_CLASS


def apply_corrections(hits: pl.DataFrame, corrections: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
    """`corrections` has `attestation_id`, `collocate`, `exclude` and `reading`. A collocate keeps a hit."""
    marks = corrections.select("attestation_id", "exclude", typed="collocate", own_reading="reading")
    is_excluded, is_typed = pl.col("exclude").fill_null(False), pl.col("typed").is_not_null()
    is_new = is_typed & pl.col("typed").ne_missing(pl.col("collocate"))
    return hits.join(marks, on="attestation_id", how="left", maintain_order="left").with_columns(
        collocate=pl.coalesce("typed", "collocate"),
        collocate_pos=pl.when(is_new).then(pl.lit(default_class(wanted))).otherwise("collocate_pos"),
        collocate_position=pl.when(~is_new).then("collocate_position"),
        status=pl.when(is_excluded)
        .then(pl.lit("set_aside"))
        .when(is_typed)
        .then(pl.lit("kept"))
        .otherwise("status"),
        reason=pl.when(is_excluded).then(pl.lit(BY_HAND)).when(~is_typed).then("reason"),
        doubtful=pl.col("doubtful") & ~is_excluded & ~is_typed,
        corrected=is_excluded | is_typed,
        reading=pl.coalesce("own_reading", "reading"),
    )


def reading_shares(hits: pl.DataFrame) -> pl.DataFrame:
    read = hits.filter(status="kept").drop_nulls("reading")
    return (
        read.select("bin")
        .unique()
        .join(read.select("reading").unique(), how="cross")
        .join(read.group_by("bin", "reading").len("hits"), on=["bin", "reading"], how="left")
        .fill_null(0)
        .with_columns(share=pl.col("hits") / pl.sum("hits").over("bin"))
        .sort("bin", "reading")
    )
