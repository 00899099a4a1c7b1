"""Find the terms that a text lists together: "gold, silver and precious stones".

A doubtful link is dropped, since one false edge can fuse two senses while a lost one only thins a cluster.
"""

import polars as pl

from semchange_assets.analyses.senses.method.noun_phrases import find_noun_phrases

LISTS_SCHEMA = pl.Schema(
    {
        "doc_id": pl.String,
        "sentence": pl.Int32,
        "list_start": pl.Int32,
        "position": pl.Int32,
        "term": pl.String,
    }
)

# Two nouns with only a comma between them are mostly an apposition or the seam of two clauses.
_SHORTEST_LIST_WITHOUT_CONJUNCTION = 3


def find_lists(tokens: pl.DataFrame) -> pl.DataFrame:
    """One row per term in a list of at least two different terms, in the order of the text.

    A term is the lemma of a common noun, with the noun before it if there is one ("post office").
    Names and illegible words hold their place in a list but yield no term.
    """
    if tokens.is_empty():
        return pl.DataFrame(schema=LISTS_SCHEMA)
    phrases = find_noun_phrases(tokens).with_columns(linked=pl.col("comma") | pl.col("conjunction"))
    phrases = phrases.filter(pl.col("linked") | _next("linked"))
    for doubtful in (_attaches_higher, _is_afterthought, _follows_adjunct, _opens_clause, _lacks_conjunction):
        phrases = _number_lists(phrases).with_columns(linked=pl.col("linked") & ~doubtful())
    return (
        _number_lists(phrases)
        .drop_nulls("term")
        .filter(pl.col("term").n_unique().over("list") > 1)
        .with_columns(list_start=pl.col("position").first().over("list"))
        .select(LISTS_SCHEMA.names())
        .cast(LISTS_SCHEMA)
    )


def _number_lists(phrases: pl.DataFrame) -> pl.DataFrame:
    return phrases.with_columns(list=(~pl.col("linked")).cum_sum())


def _previous(flag: str) -> pl.Expr:
    return pl.col(flag).shift(1, fill_value=False)


def _next(flag: str) -> pl.Expr:
    return pl.col(flag).shift(-1, fill_value=False)


def _attaches_higher() -> pl.Expr:
    """In "the rights of man and the duties of kings", duties goes with rights, not with man."""
    return _previous("after_of") & pl.col("determiner") & (pl.col("before_of") | ~_previous("determiner"))


def _is_afterthought() -> pl.Expr:
    """In "it is an unfinished land, and the task of ...", the comma has no series to close."""
    return pl.col("comma") & pl.col("conjunction") & pl.col("determiner") & ~_previous("linked")


def _opens_clause() -> pl.Expr:
    """In "he shut the door and the dog barked", dog is the subject of a new clause."""
    clause_has_verb = pl.col("after_verb").first().over("list")
    second_item = ~_previous("linked")
    comma_makes_no_series = pl.col("comma") & (second_item | _previous("conjunction"))
    return pl.col("before_verb") & (clause_has_verb | comma_makes_no_series)


def _follows_adjunct() -> pl.Expr:
    """In "in the morning, men and women came", the subject begins after the comma."""
    is_subject = pl.col("before_verb").last().over("list")
    return pl.col("comma") & ~_previous("linked") & _previous("in_adjunct") & is_subject


def _lacks_conjunction() -> pl.Expr:
    """Commas alone make only a long list, and "war and peace, the theme" ends at peace."""
    joins = pl.col("conjunction") & pl.col("linked")
    conjunction_follows = joins.cum_sum(reverse=True).over("list") > 0
    too_short = (~conjunction_follows).sum().over("list") < _SHORTEST_LIST_WITHOUT_CONJUNCTION
    return ~conjunction_follows & too_short
