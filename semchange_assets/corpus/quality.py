"""How sound and how comparable the bins are.

The functions take a row for each kept text: bin, corpus, doc_id, author, title, genre, and the counts
characters, foreign_characters, words, gaps and unknown_words.
"""

from collections.abc import Iterator
from itertools import combinations

import polars as pl

MOST_BY_ONE_AUTHOR = 0.25  # the first paper's limit for a sample
MOST_GENRE_SHIFT = 0.3  # the share of a bin's words that would have to change genre to match another bin
MOST_FOREIGN = 0.25
MOST_UNKNOWN = 0.1

_VOICE = pl.coalesce("author", "doc_id").alias("voice")  # an anonymous text counts as an author
_GENRE = pl.col("genre").fill_null("unknown")


def _shares(texts: pl.DataFrame, groups: list[str], by: pl.Expr) -> pl.DataFrame:
    """Shares of the group's words, largest first."""
    words = texts.filter(pl.col("words") > 0).group_by(*groups, by).agg(pl.sum("words"))
    shares = words.with_columns(share=pl.col("words") / pl.sum("words").over(groups))
    return shares.sort(*groups, -pl.col("share"), by.meta.output_name())


def summarise_quality(texts: pl.DataFrame) -> pl.DataFrame:
    groups = ["bin", "corpus"]

    def share(part: str, whole: str) -> pl.Expr:
        return pl.when(pl.col(part).is_not_null().any() & (pl.sum(whole) > 0)).then(
            pl.sum(part) / pl.sum(whole)
        )

    totals = texts.group_by(groups).agg(
        texts=pl.len(),
        words=pl.sum("words"),
        foreign_share=share("foreign_characters", "characters"),
        gap_share=share("gaps", "words"),
        unknown_share=share("unknown_words", "words"),
    )
    authors = (
        _shares(texts, groups, _VOICE)
        .group_by(groups)
        .agg(largest_author=pl.first("voice"), largest_author_share=pl.first("share"))
    )
    described = pl.format("{} {}%", "genre", (100 * pl.col("share")).round().cast(pl.Int32))
    genres = _shares(texts, groups, _GENRE).group_by(groups).agg(genre_mix=described.str.join(", "))
    return totals.join(authors, on=groups, how="left").join(genres, on=groups, how="left").sort(groups)


def _listed(items: list[str]) -> str:
    return "; ".join(items[:6]) + (f"; and {len(items) - 6} more" if len(items) > 6 else "")


def author_warnings(texts: pl.DataFrame) -> Iterator[str]:
    largest = _shares(texts, ["bin"], _VOICE).group_by("bin", maintain_order=True).first()
    dominant = largest.filter(pl.col("share") > MOST_BY_ONE_AUTHOR).select("bin", "voice", "share").rows()
    if dominant:
        listed = _listed([f"{voice} has {share:.0%} of {bin}" for bin, voice, share in dominant])
        yield f"One author's habits could pass for the language of a period: {listed}."


def genre_warnings(texts: pl.DataFrame) -> Iterator[str]:
    """Between any two bins, since a slow drift misleads as much as a jump."""
    mixes: dict[str, dict[str, float]] = {}
    for bin, genre, share in _shares(texts, ["bin"], _GENRE).select("bin", "genre", "share").iter_rows():
        mixes.setdefault(bin, {})[genre] = share

    def changes(early: str, late: str) -> dict[str, float]:
        return {
            genre: abs(mixes[late].get(genre, 0) - mixes[early].get(genre, 0))
            for genre in mixes[early] | mixes[late]
        }

    pairs = [(sum(changes(*pair).values()) / 2, pair) for pair in combinations(mixes, 2)]
    if pairs and max(pairs)[0] > MOST_GENRE_SHIFT:
        early, late = max(pairs)[1]
        moved = changes(early, late)
        genre = max(moved, key=moved.__getitem__)
        yield (
            f"A change of genre could pass for a change of language: {genre} goes from "
            f"{mixes[early].get(genre, 0):.0%} of the words in {early} to "
            f"{mixes[late].get(genre, 0):.0%} in {late}."
        )


def _above(quality: pl.DataFrame, column: str, limit: float) -> str:
    rows = quality.filter(pl.col(column) > limit).select("corpus", "bin", column).rows()
    return _listed([f"{share:.0%} of {corpus} in {bin}" for corpus, bin, share in rows])


def language_warnings(quality: pl.DataFrame) -> Iterator[str]:
    if listed := _above(quality, "foreign_share", MOST_FOREIGN):
        yield f"Much was dropped as foreign: {listed}. If that is the corpus's own language, set `language`."


def legibility_warnings(quality: pl.DataFrame) -> Iterator[str]:
    if listed := _above(quality, "unknown_share", MOST_UNKNOWN):
        yield f"Many words are unknown, a sign of bad OCR or very old spelling: {listed}."
