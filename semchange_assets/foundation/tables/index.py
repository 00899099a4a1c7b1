"""The index of the tokens. `search/index.py` says how its arrays fit together."""

import polars as pl

from semchange_assets.engine.columns import bin_column
from semchange_assets.engine.table import Table, column


class TokenIndex(Table):
    """A text in the index, by which queries are answered."""

    doc_id: str = column("The text, as in `documents`.", unique=True)
    bin: str = bin_column()
    part: pl.Int32 = column("Its part of the bin's index, from 0.", ge=0)
    start: pl.Int64 = column("The tokens before it in the bin's index.", ge=0)
    tokens: pl.Int64 = column("Its tokens.", ge=1)
    words: pl.Int64 = column("Those that are no punctuation.", ge=0)
    types: pl.Int64 = column("The types in its part: forms, each with its norm, lemma and tags.", ge=1)
    folder: str = column("Where the part is stored.")
    passages: pl.Int32 = column("Which of the bin's files of `cleaned_corpus` has the text, from 0.", ge=0)

    @staticmethod
    def check_each_text_follows_the_last() -> pl.Expr:
        return pl.col("start") == pl.col("tokens").cum_sum() - pl.col("tokens")


class PartTokens(Table):
    """A token of one part."""

    is_mapped = True
    token: pl.Int32 = column("Twice its type's number in the part, plus one if it opens a sentence.", ge=0)
    char_start: pl.Int32 = column("As in `tagged_tokens`.", ge=0)
    by_type: pl.Int32 = column("The rows, in the order of their types.", ge=0)

    @staticmethod
    def check_by_type_lists_each_row_under_its_type() -> pl.Expr:
        rows = pl.col("by_type")
        key = (pl.col("token") // 2).gather(rows).cast(pl.Int64) * pl.len() + rows
        return (key.diff() > 0).fill_null(True)


class PartPassages(Table):
    """A passage of one part."""

    is_mapped = True
    start: pl.Int32 = column("Its first row.", ge=0)
    passage: pl.Int32 = column("Its number in its text.", ge=0)


class PartTypes(Table):
    """A type of one part."""

    form: str
    norm: str
    lemma: str
    pos: str
    tag: str
    uses: pl.Int64 = column("Its tokens in the part.", ge=1)


class PartTexts(Table):
    """A text of one part."""

    doc_id: str
    start: pl.Int64
    tokens: pl.Int64
    words: pl.Int64


class LexiconValues(Table):
    """A form, norm, lemma or tag of one bin."""

    attribute: pl.UInt8
    value: str


class LexiconTypes(Table):
    """A type of one bin, as the numbers of its values."""

    is_mapped = True
    form: pl.Int32
    norm: pl.Int32
    lemma: pl.Int32
    pos: pl.Int32
    tag: pl.Int32
    uses: pl.Int64 = column("Its tokens in the bin.", ge=1)


class LexiconParts(Table):
    """A type of one part, part after part."""

    is_mapped = True
    type: pl.Int32 = column("Its number in the bin.", ge=0)
    end: pl.Int32 = column("Where its rows end in `by_type`.", ge=1)
