"""The ranking: scores, verdicts and evidence, and the words that are set aside."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.ranking.method.calibration import Chance
from semchange_assets.analyses.ranking.method.description import describe_changes, find_examples
from semchange_assets.analyses.ranking.method.movement import FEWEST_BLOCKS, FEWEST_USES, Movement, Space
from semchange_assets.analyses.ranking.method.preparation import Dating, PreparedCorpus
from semchange_assets.analyses.ranking.method.profiles import MOST_USES, gather_profiles
from semchange_assets.analyses.ranking.method.spelling import find_twins
from semchange_assets.analyses.ranking.method.text import LEMMA
from semchange_assets.inference.significance import ALPHA, benjamini_hochberg
from semchange_assets.inference.verdicts import (
    judge,
)
from semchange_assets.inference.yardstick import AMONG_WORDS, percentile
from semchange_assets.vectors.geometry import unit

PEERS = 1000  # the words nearest in frequency


class Ranking(NamedTuple):
    words: pl.DataFrame
    by_period: pl.DataFrame
    examples: pl.DataFrame
    unranked: pl.DataFrame


def rank(corpus: PreparedCorpus, runs: dict[Dating, Movement]) -> Ranking:
    """`runs` are the results of the corpus's tasks."""
    with threadpool_limits(1):
        dating = corpus.blocks["period"].to_numpy()
        space = Space.of(gather_profiles(corpus.material, [dating])[0])
        movement, uses = space.movement(), corpus.material.uses[corpus.material.targets]

        def chance(within_genre: bool) -> Chance:
            shuffles = [runs[each] for each in sorted(runs) if each.shuffle and each[0] == within_genre]
            return Chance(shuffles, np.minimum(uses, MOST_USES))

        free = chance(within_genre=False)
        scores = free.scores(movement)
        best = np.nan_to_num(scores, nan=-1).argmax(axis=0)
        cuts = np.where(np.isfinite(scores).any(axis=0), best + 1, 0)
        p_values = [free.p_values(movement, best)]
        if Dating(True, 0) in runs:
            p_values.append(chance(within_genre=True).p_values(runs[Dating(True, 0)], best))
        elif corpus.has_genres:  # and each lies in a period of its own
            p_values.append(np.ones(len(best)))
        lemmas = [word.rpartition("/")[0] for word in corpus.words]
        lists, steps = describe_changes(space, lemmas, cuts)
        twins, directions = find_twins(lemmas, uses, steps, space.pooled), unit(steps @ space.axes.T)
    words = lists.with_columns(
        word=pl.Series(corpus.words),
        uses=uses,
        twin=pl.Series(twins, dtype=pl.String),
        score=pl.Series(scores[best, np.arange(len(best))], nan_to_null=True),
        change_bin=corpus.periods["bin"].gather(cuts),
        p_any_genre=p_values[0],
        p_value=np.max(p_values, axis=0),
    )
    unranked = pl.concat(_unranked(corpus, words), how="vertical_relaxed")
    ranked = words.join(unranked, on="word", how="anti").sort("score", "word", descending=[True, False])
    if not corpus.is_testable:
        ranked = ranked.with_columns(p_value=None, p_any_genre=None)
    ranked = with_verdicts(ranked.with_row_index("rank", 1))

    is_after, rows, places = find_examples(corpus.material, dating, cuts, directions)
    examples = corpus.texts.locate(places).with_columns(
        word=words["word"].gather(rows),
        side=pl.Series(np.where(is_after, "after", "before"), dtype=pl.String),
    )
    by_period = pl.concat(
        words.select(
            "word",
            years=pl.lit(years),
            uses_read=space.profiles.uses[period].astype(int),
            authors=space.profiles.blocks[period].astype(int) if corpus.is_testable else pl.lit(None),
            score=pl.Series(scores[period - 1] if period else scores[0] * np.nan, nan_to_null=True),
        )
        for period, years in enumerate(corpus.periods["years"])
    )
    by_period, examples = (
        rows.join(ranked, on="word", how="semi", maintain_order="left") for rows in (by_period, examples)
    )
    parted = {"word": LEMMA, "pos": pl.col("word").str.extract(r"/([A-Z]+)$")}
    return Ranking(*(rows.with_columns(**parted) for rows in (ranked, by_period, examples, unranked)))


def with_verdicts(words: pl.DataFrame) -> pl.DataFrame:
    """From `p_any_genre`, and `p_value`, which also allows for genre. Both are empty for an untested word.

    Between centuries every common word moves beyond chance, so a change must also outdo its peers'.
    """
    by_uses, percentiles = words.sort("uses", "word"), []
    scores = by_uses["score"].to_numpy()
    for at, score in enumerate(scores):
        first = max(0, min(at - PEERS // 2, len(scores) - PEERS))
        percentiles.append(float(percentile(score, np.delete(scores[first : first + PEERS], at - first))))
    adjusted, in_any_genre = (benjamini_hochberg(by_uses[name]) for name in ("p_value", "p_any_genre"))
    verdicts = [
        judge(differs, rank >= AMONG_WORDS, fails_within_genre=not holds)
        for differs, holds, rank in zip(in_any_genre <= ALPHA, adjusted <= ALPHA, percentiles, strict=True)
    ]
    return by_uses.with_columns(
        p_adjusted=adjusted,
        percentile=pl.Series(percentiles, dtype=pl.Float64),
        verdict=pl.Series(verdicts, dtype=pl.String),
    ).sort("rank")


def _unranked(corpus: PreparedCorpus, words: pl.DataFrame) -> Iterator[pl.DataFrame]:
    def because(rows: pl.DataFrame, kind: str, reason: str | pl.Expr) -> pl.DataFrame:
        text = pl.lit(reason) if isinstance(reason, str) else reason
        return rows.select("word", "uses", "score", kind=pl.lit(kind), reason=text)

    yield because(corpus.names.with_columns(score=None), "name", "it is mostly a proper name")
    yield because(corpus.foreign.with_columns(score=None), "foreign", "it is mostly Latin or French")
    authors = f" by {FEWEST_BLOCKS} authors" if corpus.is_testable else ""
    yield because(
        words.filter(pl.col("score").is_null()),
        "absent",
        f"no cut between bins has {FEWEST_USES} uses{authors} on both sides",
    )
    # Only among the words that moved: in the others, a step's direction is noise.
    yield because(
        words.drop_nulls("twin").filter(pl.col("p_any_genre") <= ALPHA),
        "spelling",
        pl.format("in some bins it seems to be a spelling of '{}'", "twin"),
    )
