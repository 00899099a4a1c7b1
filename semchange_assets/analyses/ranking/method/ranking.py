"""The ranking: scores, verdicts and evidence, and the words that are set aside."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.ranking.method.calibration import against_chance
from semchange_assets.analyses.ranking.method.description import describe_changes, find_examples
from semchange_assets.analyses.ranking.method.movement import FEWEST_BLOCKS, FEWEST_USES, Space
from semchange_assets.analyses.ranking.method.phrases import IS_CONTENT, leading_neighbours
from semchange_assets.analyses.ranking.method.preparation import Dating, PreparedCorpus
from semchange_assets.analyses.ranking.method.profiles import gather_profiles
from semchange_assets.analyses.ranking.method.scoring import in_medians, scores, with_kinds, with_verdicts
from semchange_assets.analyses.ranking.method.spelling import find_twins
from semchange_assets.analyses.ranking.method.text import LEMMA
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.yardstick import AMONG_WORDS
from semchange_assets.vectors.geometry import unit


class Ranking(NamedTuple):
    words: pl.DataFrame
    by_period: pl.DataFrame
    examples: pl.DataFrame
    unranked: pl.DataFrame


def rank(corpus: PreparedCorpus, runs: dict[Dating, np.ndarray]) -> Ranking:
    """`runs` are the results of the corpus's tasks."""
    free, within_genre = ([runs[each] for each in sorted(runs) if each[0] == held] for held in (False, True))
    by_cut, sizes, p_values = against_chance(np.array(free))
    company, dating, count = corpus.company, corpus.blocks["period"].to_numpy(), len(corpus.words)
    best = np.nan_to_num(scores(by_cut, sizes, np.zeros(count)), nan=-np.inf).argmax(axis=0)
    cuts, uses = np.where(np.isfinite(sizes[0]), best + 1, 0), company.uses[company.targets]
    neighbours, gaps = leading_neighbours(company, corpus.vocabulary, dating, cuts), np.zeros(count)
    phrases = neighbours.filter("is_content_neighbour")
    gaps[phrases["row"]] = phrases["gap"]
    with threadpool_limits(1):
        space = Space.of(gather_profiles(company, [dating])[0])
        lemmas = [word.rpartition("/")[0] for word in corpus.words]
        lists, steps = describe_changes(space, lemmas, cuts)
        twins = find_twins(lemmas, uses, steps, space.pooled)
    words = lists.with_columns(
        row=pl.int_range(count, dtype=pl.Int32),
        word=pl.Series(corpus.words),
        uses=uses,
        twin=pl.Series(twins, dtype=pl.String),
        score=pl.Series(scores(sizes, sizes, gaps), nan_to_null=True),
        meaning=in_medians(sizes, sizes)[1],
        change_bin=corpus.periods["bin"].gather(cuts),
        p_value=p_values,
        # Shuffles within genre keep whatever change came with the genres. None can, if each has its period.
        p_within_genre=against_chance(np.array([free[0], *within_genre])).p_values
        if within_genre
        else pl.lit(1 if corpus.has_genres else None, pl.Float64),
    )
    unranked = pl.concat(_unranked(corpus, words), how="vertical_relaxed")
    ranked = words.join(unranked, on="word", how="anti").sort("score", "word", descending=[True, False])
    if not corpus.is_testable:
        ranked = ranked.with_columns(p_value=pl.lit(None, pl.Float64))
    ranked = with_kinds(
        with_verdicts(ranked.with_row_index("rank", 1)).with_columns(is_content=IS_CONTENT), neighbours
    )

    is_after, rows, places = find_examples(company, dating, cuts, unit(steps))
    examples = corpus.texts.locate(places).with_columns(
        word=words["word"].gather(rows),
        side=pl.Series(np.where(is_after, "after", "before"), dtype=pl.String),
    )
    at_starts = np.vstack([np.full(count, np.nan), scores(by_cut, sizes, gaps)])
    by_period = pl.concat(
        words.select(
            "word",
            years=pl.lit(years),
            uses_read=space.profiles.uses[period].astype(int),
            authors=space.profiles.blocks[period].astype(int) if corpus.is_testable else pl.lit(None),
            score=pl.Series(at_starts[period], nan_to_null=True),
        )
        for period, years in enumerate(corpus.periods["years"])
    )
    by_period, examples = (
        rows.join(ranked, on="word", how="semi", maintain_order="left") for rows in (by_period, examples)
    )
    parted = {"word": LEMMA, "pos": pl.col("word").str.extract(r"/([A-Z]+)$")}
    return Ranking(*(rows.with_columns(**parted) for rows in (ranked, by_period, examples, unranked)))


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
    # Only among the words that moved far: in the others, a step may point to a look-alike by chance.
    yield because(
        words.drop_nulls("twin").filter(
            pl.col("p_value") <= ALPHA, pl.col("score") >= ndtri(AMONG_WORDS / 100)
        ),
        "spelling",
        pl.format("in some bins it seems to be a spelling of '{}'", "twin"),
    )
