"""The shipped word list alone, for those who only need to know whether something is a word."""

from functools import cache

import polars as pl

from semchange_assets.tagging.model import SHIPPED_FOLDER
from semchange_assets.tagging.tagsets import TAG_BIT, UNIVERSAL_OF_PENN, tag_mask

_UNLISTED_PARTICIPLES = {"run": "run", "prest": "press", "frighted": "fright", "affrighted": "affright"}


@cache
def known_words() -> pl.Series:
    """Modern English words and names, in lower case."""
    return pl.read_parquet(SHIPPED_FOLDER / "words.parquet", columns=["word"], glob=False)["word"]


@cache
def _common_words() -> frozenset[str]:
    words = pl.read_parquet(SHIPPED_FOLDER / "words.parquet", columns=["word", "is_target"], glob=False)
    return frozenset(words.filter("is_target")["word"])


def is_common_word(word: str) -> bool:
    return word in _common_words()


@cache
def _verbs_by_participle() -> dict[str, str]:
    tags = pl.col("dictionary_tags")
    # The dictionary lists many regular participles only as past tenses.
    is_regular = (tags & TAG_BIT["VBD"] != 0) & pl.col("word").str.ends_with("ed")
    participles = (
        pl.scan_parquet(SHIPPED_FOLDER / "words.parquet", glob=False)
        .filter((tags & TAG_BIT["VBN"] != 0) | is_regular)
        .select("word", verb=pl.coalesce("verb_lemma", "word"))
    )
    return dict(participles.collect().iter_rows()) | _UNLISTED_PARTICIPLES


def verb_of_participle(norm: str) -> str | None:
    """The verb of a past participle, however it was tagged. A compound goes by its last word."""
    return _verbs_by_participle().get(norm.rpartition("-")[2])


@cache
def _entries() -> dict[str, tuple[int, str | None]]:
    words = pl.read_parquet(SHIPPED_FOLDER / "words.parquet", glob=False).filter(
        pl.col("dictionary_tags") > 0
    )
    rows = words.select("word", "dictionary_tags", lemma=pl.coalesce("verb_lemma", "noun_lemma")).iter_rows()
    return {word: (tags, lemma) for word, tags, lemma in rows}


def may_be(word: str, pos: str) -> bool:
    """Whether the dictionary has the word in that Universal class."""
    tags = tag_mask(tag for tag, own in UNIVERSAL_OF_PENN.items() if own == pos)
    return bool(_entries().get(word, (0, None))[0] & tags)


def is_adjective(word: str) -> bool:
    return may_be(word, "ADJ")


def lemma_of_inflected(word: str) -> str | None:
    """For a word such as `went` or `horses`. A participle or a base form may be a lemma itself."""
    tags, lemma = _entries().get(word, (0, None))
    return None if tags & ~tag_mask(["VBD", "VBZ", "NNS"]) or word.endswith("ed") else lemma
