"""The random sample that a researcher codes.

Every hit draws a lot once and keeps it (a permanent random number). The hits with the lowest lots in any
set that was fixed beforehand are a random sample of that set, whatever becomes of the corpus later. A row
of `drawn` has a hit's `attestation_id` and `PASSAGE`, and:

lot      its random number
draw     which hits drew their lots together; those of new texts draw later
bins     the bins in which it has been while the sample was coded, first to last
offered  its place in the order of coding, if it has been in the sample
"""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from semchange_assets.coding.method.corrections import PASSAGE, follow_rows
from semchange_assets.inference.lots import lots

FEWEST_CODED, LEAST_CODED, LEAST_IN_ORDER = 10, 0.9, 0.75
ID = "attestation_id"
_OWN: dict[str, type[pl.DataType]] = {
    "lot": pl.UInt64,
    "draw": pl.Int32,
    "bins": pl.String,
    "offered": pl.Int64,
}
NONE_DRAWN = pl.DataFrame(schema={**dict.fromkeys((ID, *PASSAGE), pl.String), **_OWN})

_LOT, _OFFERED = pl.col("lot"), pl.col("offered")


def renamed(drawn: pl.DataFrame, hits: pl.DataFrame) -> pl.DataFrame:
    """With the ids that the hits have now."""
    return drawn.with_columns(pl.col(ID).replace(follow_rows(drawn, hits)))


def with_lots(hits: pl.DataFrame, drawn: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The hits that can be coded. Those that `drawn` lacks make a new draw."""
    kept = hits.filter(status="kept").join(drawn.select(ID, *_OWN), on=ID, how="left", maintain_order="left")
    new = kept.filter(_LOT.is_null()).with_columns(
        lot=lots(seed, pl.lit("coding"), ID),
        draw=pl.lit(max(drawn["draw"].unique(), default=0) + 1, pl.Int32),
        bins="bin",
    )
    return pl.concat([kept.drop_nulls("lot"), new]).sort("lot")


def offer(ordered: pl.DataFrame, coded: Collection[str], size: int) -> pl.DataFrame:
    """Adds `sample_order` to what `with_lots` gives, and brings `bins` and `offered` up to date.

    The sample has each bin's first `size` hits. It also has whatever was offered up to the last coded hit,
    and the hits of later draws that far: so new texts join it in the proportion of the old ones.
    """
    reach = _LOT.filter(_OFFERED.is_not_null(), pl.col(ID).is_in(list(coded))).max().over("bin")
    joins = (pl.col("draw") > pl.min("draw").over("bin")) & (_turn("bin", "draw") <= size)
    is_shown = (_turn("bin") <= size) | ((reach >= _LOT) & (_OFFERED.is_not_null() | joins))
    # Additions come last, and take the bins in turn so that a coder may stop anywhere.
    shown = ordered.filter(is_shown).with_columns(turn=_turn("bin", _OFFERED.is_null()))
    place = pl.int_range(1, pl.len() + 1)
    numbered = shown.sort("offered", "turn", "bin", nulls_last=True).select(ID, sample_order=place)
    bins, last = pl.col("bins"), ordered.select(_OFFERED.max().fill_null(0)).item()
    return ordered.join(numbered, on=ID, how="left", maintain_order="left").with_columns(
        offered=pl.coalesce(_OFFERED, pl.col("sample_order") + last),
        bins=pl.when(bins.str.ends_with(pl.col("bin"))).then(bins).otherwise(bins + " " + pl.col("bin")),
    )


def as_drawn(ordered: pl.DataFrame, earlier: pl.DataFrame = NONE_DRAWN) -> pl.DataFrame:
    """A hit that has gone keeps its lot, since it may come back."""
    rows = ordered.select(NONE_DRAWN.columns).cast(NONE_DRAWN.schema)
    return pl.concat([rows, earlier.join(rows, on=ID, how="anti")]).sort("lot", ID)


def first_draw(hits: pl.DataFrame, listed: Mapping[str, int | None], seed: int, size: int) -> pl.DataFrame:
    """`listed` has the hits that a workbook lists already, each with its `sample_order`, which then holds."""
    ordered = with_lots(hits, NONE_DRAWN, seed).with_columns(
        offered=pl.col(ID).replace_strict(listed, default=None, return_dtype=pl.Int64)
    )
    is_listed = pl.col(ID).is_in(list(listed))
    if (ordered.filter(_OFFERED.is_null()).select(is_listed.mean()).item() or 0) > 0.5:
        ordered = ordered.filter(is_listed)  # the workbook is whole, so what it lacks has come since
    dealt = ordered.sort("offered", "lot", nulls_last=True).with_columns(_LOT.sort().over("bin"))
    return as_drawn(offer(dealt.sort("lot"), (), size))


def _turn(*group: str | pl.Expr) -> pl.Expr:
    return _LOT.rank("ordinal").over(*group)


def _in_run(group: Sequence[str | pl.Expr]) -> pl.Expr:
    """The coded hits from the group's lowest lot on, as far as nearly all are coded."""
    is_coded = pl.col("value").is_not_null()
    may_end = is_coded & (is_coded.cum_sum() >= LEAST_CODED * pl.int_range(1, pl.len() + 1))
    return (is_coded & (_LOT.filter(may_end).max() >= _LOT)).over(*group).fill_null(False)


def coded_sample(ordered: pl.DataFrame) -> pl.DataFrame:
    """Adds to hits with lots and a `value` whether they are coded `in_order`, and whether they `count`.

    Hits that were coded because they caught the eye would bias the shares. A few of those can head a bin
    by chance, so a short run counts only if the coder evidently follows the order.
    """
    first = ("draw", "first_bin")
    is_coded, is_offered, in_run = pl.col("value").is_not_null(), _OFFERED.is_not_null(), pl.col("in_run")
    rows = ordered.sort("lot").with_columns(first_bin=pl.col("bins").str.split(" ").list.first())
    rows = rows.with_columns(in_run=_in_run(first), in_later_run=_in_run(["draw", "bins"]))
    is_sure = in_run & ((in_run.sum() >= FEWEST_CODED) | (is_coded.all() & is_offered.any())).over(*first)
    in_order = is_offered & (in_run | pl.col("in_later_run"))
    follows = in_order.sum() >= pl.max_horizontal(
        FEWEST_CODED, LEAST_IN_ORDER * (is_coded & is_offered).sum()
    )
    rows = rows.with_columns(in_order=is_sure | in_order, counts=is_sure | (in_order & follows))
    return rows.drop("first_bin", "in_run", "in_later_run")


def weighted(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `weight` and `waits` to what `coded_sample` gives.

    New texts or merged bins can leave part of a bin coded less far than the rest. Such a part is a stratum,
    in which a counted hit weighs all hits / counted hits. If it has no counted hit, its hits wait.
    """
    counts, part = pl.col("counts"), ("bin", "draw", "bins")
    last = _LOT.filter(counts).max()
    rows = rows.with_columns(is_past=(last.is_null() | (last < _LOT)).over(*part))
    is_behind = _LOT.filter("is_past").min().over(*part) < last.over("bin")
    rows = rows.with_columns(stratum=pl.when(is_behind).then(pl.format("{} {}", "draw", "bins")))
    return rows.with_columns(
        weight=pl.when(counts).then((pl.len() / counts.sum()).over("bin", "stratum")),
        waits=pl.col("stratum").is_not_null() & ~counts.any().over("bin", "stratum"),
    ).drop("is_past", "stratum")
