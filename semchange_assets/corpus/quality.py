"""How sound and how comparable the bins are.

The functions take a row for each kept text: bin, corpus, doc_id, author, title, genre, and the counts
characters, foreign_characters, words, gaps, unknown_words and debris, with commonest_debris.
"""

from collections.abc import Iterator
from itertools import combinations

import polars as pl

from semchange_assets.corpus.tagsets import TAGSETS
from semchange_assets.inference.authors import AUTHOR_ID

MOST_BY_ONE_AUTHOR = 0.25  # Fonteyn and Manjavacas's limit for a sample
MOST_GENRE_SHIFT = 0.3  # the share of a bin's words that would have to change genre to match another bin
MOST_FOREIGN = 0.25
MOST_UNKNOWN = 0.1
MOST_DEBRIS = 0.005  # as common as "at" or "by"
MOST_NUMBERS = 0.4  # of a text's tokens; more, and a column of numbers has been read as words

_TAGS = sorted({tag for tagset in TAGSETS for tag in tagset if len(tag) > 1 and tag[0].isalpha()})
_CLAWS_TAG = r"(?:nn|np|vv|vb|vh|jj|pp[a-z]{1,2}|at|dd|mc)[0-9][a-z]?|v[vbh][dgzni]z?|appge"
_MARKUP = r"nbsp|amp|quot|apos|[lg]t|[mn]dash|br|div|href|xmlns|td|toolong|unk|[<>{}\\@]"

_GENRE = pl.col("genre").fill_null("unknown")


def debris_in(known: pl.Series) -> pl.Expr:
    """For each type, what in it is no word, if anything. Numbers are judged text by text."""
    form, lemma = pl.col("form"), pl.col("lemma")
    tags = pl.Series(_TAGS)
    unmistakable = tags.filter(~tags.str.to_lowercase().is_in(known.implode())).implode()
    is_odd_form = (
        form.is_in(unmistakable)
        | form.is_in(["NA", "NaN", "NULL", "PUNCT", "NOUN", "NN", "DT", "PRP"])
        | form.str.contains(f"^(?:{_MARKUP}|(?i:{_CLAWS_TAG})|TOOLONG)$")
    )
    is_odd_lemma = (lemma != form.str.to_lowercase()) & (
        lemma.str.to_uppercase().is_in(unmistakable)
        | lemma.str.contains(
            f"^(?:{_CLAWS_TAG}|nn|dt|noun|verb|unknown|unk|null|none|nan?|n/a)$|[<>|=]|^\\d+$"
        )
        & form.str.contains(r"^\p{L}+$")
        & (lemma != pl.col("norm"))
        & ~pl.col("norm").str.starts_with(lemma)
    )
    return pl.when(is_odd_form).then(form).when(is_odd_lemma).then(lemma)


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
        _shares(texts, groups, AUTHOR_ID)
        .group_by(groups)
        .agg(largest_author=pl.first("author_id"), largest_author_share=pl.first("share"))
    )
    described = pl.format("{} {}%", "genre", (100 * pl.col("share")).round().cast(pl.Int32))
    genres = _shares(texts, groups, _GENRE).group_by(groups).agg(genre_mix=described.str.join(", "))
    return totals.join(authors, on=groups, how="left").join(genres, on=groups, how="left").sort(groups)


def _listed(items: list[str]) -> str:
    return "; ".join(items[:6]) + (f"; and {len(items) - 6} more" if len(items) > 6 else "")


def author_warnings(texts: pl.DataFrame) -> Iterator[str]:
    largest = _shares(texts, ["bin"], AUTHOR_ID).group_by("bin", maintain_order=True).first()
    dominant = largest.filter(pl.col("share") > MOST_BY_ONE_AUTHOR).select("bin", "author_id", "share").rows()
    if dominant:
        listed = _listed([f"{author_id} has {share:.0%} of {bin}" for bin, author_id, share in dominant])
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


def debris_warnings(texts: pl.DataFrame) -> Iterator[str]:
    """By corpus and bin, since one misread source may be a small part of the whole."""
    worst = pl.col("commonest_debris").sort_by("debris", "doc_id", descending=True).drop_nulls()
    counted = texts.group_by("corpus", "bin").agg(
        share=pl.sum("debris") / pl.sum("words"),
        uses=pl.sum("debris"),
        seen=worst.unique(maintain_order=True),
    )
    found = counted.filter(pl.col("share") > MOST_DEBRIS, pl.col("uses") > 2).sort("corpus", "bin").rows()
    if found:
        listed = [f"{', '.join(seen[:3])} in {corpus}, {bin}" for corpus, bin, _, _, seen in found]
        yield (
            f"Some of the commonest words or lemmas look like markup, tags or missing values: "
            f"{_listed(listed)}. Compare `cleaned_corpus` with the files, and set `format` or "
            "`token_columns`."
        )
