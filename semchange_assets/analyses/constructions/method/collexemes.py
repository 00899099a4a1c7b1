"""Collexemes (Stefanowitsch & Gries 2003), with authors as the evidence."""

import numpy as np
import polars as pl
from scipy.sparse import csc_array
from scipy.special import stdtr, stdtrit, xlogy

from semchange_assets.inference.significance import benjamini_hochberg

AT_ONCE = 256
_SIGNS = np.array([1, -1, -1, 1])
KEY = ["collocate", "collocate_pos"]


def strengths(cells: np.ndarray) -> pl.DataFrame:
    """From item x author x 4: its uses here, others' uses here, its uses elsewhere, others' elsewhere."""
    total = cells.sum(axis=1)
    square = total.reshape(-1, 2, 2)
    expected = (square.sum(axis=2)[:, :, None] * square.sum(axis=1)[:, None]).reshape(-1, 4) / total.sum(
        axis=1
    )[:, None]
    log_odds = np.log(total + 0.5) @ _SIGNS
    users = (cells[..., 0] > 0).sum(axis=1)
    is_tested, count = users >= 2, cells.shape[1]
    without_one = np.log(total[is_tested, None] - cells[is_tested] + 0.5) @ _SIGNS
    variance = np.full(len(total), np.nan)
    # The jackknife sees no doubt in an empty cell, so Woolf's variance is a floor.
    variance[is_tested] = np.maximum(
        (count - 1) * without_one.var(axis=1), (1 / (total[is_tested] + 0.5)).sum(axis=1)
    )
    freedom, error = (users - 1).clip(1), np.sqrt(variance)
    reach = stdtrit(freedom, 0.975) * error
    return pl.DataFrame(
        {
            "hits": total[:, 0].astype(int),
            "authors": users,
            "expected": expected[:, 0],
            "log_likelihood": np.sign(total[:, 0] - expected[:, 0])
            * 2
            * xlogy(total, total / expected.clip(1e-300)).sum(axis=1),
            "log_odds_ratio": log_odds,
            "lower": log_odds - reach,
            "upper": log_odds + reach,
            "p_value": 2 * stdtr(freedom, -np.abs(log_odds) / error),
        }
    ).fill_nan(None)


def _counts(rows: pl.DataFrame, author_ids: pl.Series, items: pl.DataFrame) -> csc_array:
    """Author x item."""
    placed = rows.join(items.with_row_index("item"), on=items.columns).join(
        author_ids.to_frame().with_row_index("row"), on="author_id"
    )
    places = placed["row"].to_numpy(), placed["item"].to_numpy()
    return csc_array((placed["uses"].to_numpy().astype(float), places), (len(author_ids), len(items)))


def _compared(here: pl.DataFrame, elsewhere: pl.DataFrame) -> pl.DataFrame:
    """Both have `author_id`, `uses` and the `KEY`, which is empty for words that are no collocates."""
    items = here.select(KEY).unique().sort(KEY)
    author_ids = pl.concat([here["author_id"], elsewhere["author_id"]]).unique().sort()
    sides = [
        (
            _counts(rows, author_ids, items),
            _counts(rows.with_columns(all=1), author_ids, pl.DataFrame({"all": [1]}, {"all": pl.Int32}))
            .toarray()
            .T,
        )
        for rows in (here, elsewhere)
    ]
    found = []
    for first in range(0, len(items), AT_ONCE):
        own = [(counts[:, first : first + AT_ONCE].toarray().T, totals) for counts, totals in sides]
        found.append(
            strengths(np.stack([cell for uses, totals in own for cell in (uses, totals - uses)], axis=-1))
        )
    return items.hstack(pl.concat(found))


def _ranked(parts: list[pl.DataFrame], *groups: str) -> pl.DataFrame:
    found = pl.concat(parts)
    found = found.with_columns(p_adjusted=benjamini_hochberg(found["p_value"]))
    return found.sort(*groups, -pl.col("log_likelihood").round(6), *KEY)


def _tally(hits: pl.DataFrame) -> pl.DataFrame:
    return hits.group_by("author_id", *KEY).agg(uses=pl.len().cast(pl.Int64))


def simple_collexemes(hits: pl.DataFrame, corpus: pl.DataFrame) -> pl.DataFrame:
    """Each collocate against its other uses, within its word class. `corpus` is as `_compared` takes it."""
    here = _tally(hits)
    elsewhere = corpus.join(here, on=["author_id", *KEY], how="left").with_columns(
        uses=(pl.col("uses") - pl.col("uses_right").fill_null(0)).clip(0)
    )
    return _ranked(
        [
            _compared(here.filter(collocate_pos=pos), elsewhere.filter(collocate_pos=pos))
            for pos in here["collocate_pos"].unique()
        ]
    )


def distinctive_collexemes(hits: pl.DataFrame, by: str) -> pl.DataFrame:
    """Each collocate in each group that has it, against all other groups."""
    groups = hits[by].unique().to_list()
    return _ranked(
        [
            _compared(
                *(_tally(hits.filter((pl.col(by) == group) == side)) for side in (True, False))
            ).with_columns(pl.lit(group).alias(by))
            for group in groups
        ],
        by,
    )
