"""From files to tokens."""

from typing import Annotated

import polars as pl

from semchange_assets.engine.columns import NOT_EMPTY, SHARE, bin_column, doc_column
from semchange_assets.engine.table import Table, column
from semchange_assets.project.word_classes import UNIVERSAL_POS

GIVEN_TOKEN = pl.Struct(
    {"start": pl.Int32, "end": pl.Int32, "lemma": pl.String, "pos": pl.String, "tag": pl.String}
)


class ParsedTexts(Table):
    """A text as its file gives it, before metadata and bins. Kept so that a file is parsed once."""

    text_number: pl.Int32 = column("The text's number in its shard.", unique=True)
    file: str = column("The file, relative to the corpus.")
    place: str = column("Where in the file, if that holds many texts.", nullable=True)
    id: str = column("The text's own id.", nullable=True)
    date: str = column("The date as written.", nullable=True)
    author: str = column("The author as written.", nullable=True)
    title: str = column("The title.", nullable=True)
    genre: str = column("The genre.", nullable=True)
    source: str = column("The collection.", nullable=True)
    format: str = column("The reader that read it.", nullable=True)
    superseded: bool = column("Whether its publisher has issued a later version.")
    describes: Annotated[pl.List, pl.String()] = column("For a header, the files it is about.", nullable=True)
    signature: pl.Binary = column("MinHashes, for finding reprints.", nullable=True)
    problem: str = column("Why it could not be read.", nullable=True)
    doubt: str = column("Why it may be misread.", nullable=True)
    words: pl.Int64 = column("Words between spaces.", ge=0)
    text_hash: str = column("A hash of the passages.")


class ParsedPassages(Table):
    """A paragraph of a parsed text."""

    text_number: pl.Int32 = column("The text's number in its shard.")
    text: str = column("The paragraph.", **NOT_EMPTY)
    tokens: Annotated[pl.List, GIVEN_TOKEN] = column("Tokens that came with the corpus.", nullable=True)


class TextLocations(Table):
    """Where a document's passages are stored."""

    doc_id: str = doc_column()
    shard: str = column("The shard of parsed texts.")
    text_number: pl.Int32 = column("The text's number in that shard.")


class Documents(Table):
    """A text that was found, whether it is used or not."""

    doc_id: str = column("The corpus, then the text's own id or its file.", unique=True, **NOT_EMPTY)
    corpus: str = column("The corpus's name in the settings.")
    file: str = column("The file, relative to the corpus's path.")
    format: str = column("The format that it was read as.", nullable=True)
    date: str = column("The date as the source writes it.", nullable=True)
    year: pl.Int32 = column("The text's year; of a range, the first.", nullable=True, ge=1, le=9999)
    last_year: pl.Int32 = column("The last year that its date allows.", nullable=True, ge=1, le=9999)
    bin: str = bin_column(nullable=True)
    author: str = column("The author; empty if anonymous.", nullable=True)
    title: str = column("The title.", nullable=True)
    genre: str = column("The genre, in lower case; empty if unknown.", nullable=True)
    source: str = column("The collection that it comes from, likewise.", nullable=True)
    words: pl.Int64 = column("Words between spaces, before cleaning.", ge=0)
    studied: bool = column("False if the text only feeds the vectors.")
    text_hash: str = column("A hash of the text, which changes when the text does.")
    status: str = column(
        "kept, duplicate, out_of_range or rejected.", isin=["kept", "duplicate", "out_of_range", "rejected"]
    )
    reason: str = column("Why the text is not used.", nullable=True)

    @staticmethod
    def check_kept_texts_have_a_bin_and_others_a_reason() -> pl.Expr:
        first, last = (pl.col("bin").str.slice(at, 4).cast(pl.Int32, strict=False) for at in (0, 5))
        placed = pl.col("year").is_between(first, last).fill_null(False)
        kept = pl.col("status") == "kept"
        return pl.when(kept).then(placed).otherwise(pl.col("reason").is_not_null())


class CleanedCorpus(Table):
    """A passage that is kept: a paragraph on one line, in its printed spelling."""

    doc_id: str = doc_column()
    bin: str = bin_column()
    passage: pl.Int32 = column("The passage's number in its text, from 0.", ge=0)
    text: str = column("The passage.", **NOT_EMPTY)
    tokens: Annotated[pl.List, GIVEN_TOKEN] = column(
        "The tokens, lemmas and tags that came with the corpus; the passage is then one sentence.",
        nullable=True,
    )

    key = ("doc_id", "passage")


class ForeignText(Table):
    """A kept text, and how much of it was dropped as foreign."""

    doc_id: str = column("The text, as in `documents`.", unique=True)
    bin: str = bin_column()
    characters: pl.Int64 = column("Characters before cleaning.", ge=1)
    foreign_characters: pl.Int64 = column("Characters dropped.", ge=0)
    language: str = column("The language of most of those.", nullable=True)


class TaggedTokens(Table):
    """A token: a word or a mark of punctuation."""

    doc_id: str = doc_column()
    bin: str = bin_column()
    passage: pl.Int32 = column("The passage, as in `cleaned_corpus`.", ge=0)
    sentence: pl.Int32 = column("The sentence's number in its text, from 0.", ge=0)
    position: pl.Int32 = column("The token's number in its text, from 0.", ge=0)
    char_start: pl.Int32 = column("Characters in the passage before the token.", ge=0)
    char_end: pl.Int32 = column("Characters in the passage up to the token's end.")
    form: str = column("The token as printed.", ne="")
    norm: str = column("Its modern spelling, in lower case.", ne="")
    lemma: str = column("Its dictionary form, in lower case.", ne="")
    pos: str = column("Its Universal part of speech.", isin=UNIVERSAL_POS)
    tag: str = column("Its Penn tag, which tells tense, participles and number.")

    @staticmethod
    def check_offsets_span_the_form_and_positions_rise_by_one() -> pl.Expr:
        spans = pl.col("char_end") - pl.col("char_start") == pl.col("form").str.len_chars()
        follows = (pl.col("position").diff() == 1) | (pl.col("doc_id") != pl.col("doc_id").shift())
        return spans & follows.fill_null(True)


class TextQuality(Table):
    """A tagged text, and the signs of damage in it."""

    doc_id: str = column("The text, as in `documents`.", unique=True)
    bin: str = bin_column()
    words: pl.Int64 = column("Tokens, without punctuation.", ge=0)
    gaps: pl.Int64 = column("Tokens that are illegible, wholly or in part.", ge=0)
    unknown_words: pl.Int64 = column(
        "Words not in the word list even in modern spelling, leaving out names; English only.",
        nullable=True,
        ge=0,
    )
    debris: pl.Int64 = column("Tokens that look like markup, tags, numbering or missing values.", ge=0)
    commonest_debris: str = column("The commonest of them.", nullable=True)


class CorpusQuality(Table):
    """The kept texts of one corpus in one bin: how sound they are, and how varied."""

    bin: str = bin_column()
    corpus: str = column("The corpus's name in the settings.")
    texts: pl.Int64 = column("Texts.", ge=1)
    words: pl.Int64 = column("Tokens, without punctuation.", ge=0)
    foreign_share: float = column("The share of characters dropped as foreign.", **SHARE)
    gap_share: float = column("Illegible tokens for each word.", nullable=True, ge=0)
    unknown_share: float = column("The share of unknown words, which rises with bad OCR.", **SHARE)
    largest_author: str = column("The author with the most words.", nullable=True)
    largest_author_share: float = column("That author's share of the words.", **SHARE)
    genre_mix: str = column("The genres, with their shares of the words.", nullable=True)

    key = ("bin", "corpus")


class CorpusComposition(Table):
    """The texts in use from one bin, corpus and genre."""

    bin: str = bin_column()
    corpus: str = column("The corpus's name in the settings.")
    genre: str = column("The genre, or `unknown`.")
    texts: pl.Int64 = column("Texts.", ge=1)
    authors: pl.Int64 = column("Named authors.", ge=0)
    words: pl.Int64 = column("Tokens, without punctuation.", ge=0)

    key = ("bin", "corpus", "genre")
