"""Verdicts on many words at once."""

import polars as pl
from scipy.stats import false_discovery_control

ALPHA = 0.05


def with_verdicts(words: pl.DataFrame) -> pl.DataFrame:
    """From `p_any_genre` and `p_value`, which also allows for genre. Both are empty for an untested word."""

    def adjusted(name: str) -> pl.Expr:
        values, tested = words[name].cast(pl.Float64).clone(), words[name].is_not_null().arg_true()
        if len(tested):
            values = values.scatter(tested, false_discovery_control(values.drop_nulls().to_numpy()))
        return pl.lit(values)

    return words.with_columns(p_adjusted=adjusted("p_value")).with_columns(
        verdict=pl.when(pl.col("p_adjusted").is_null())
        .then(pl.lit("too_little_data"))
        .when(pl.col("p_adjusted") <= ALPHA)
        .then(pl.lit("changed"))
        .when(adjusted("p_any_genre") <= ALPHA)
        .then(pl.lit("genre"))
        .otherwise(pl.lit("no_evidence"))
    )
