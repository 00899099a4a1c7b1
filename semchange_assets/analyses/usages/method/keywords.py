"""The words that set a sense's contexts apart."""

import polars as pl

FORM_SHARE = 0.85  # of a sense's uses that have a form, and of that form's uses that have the sense
KEYWORDS = 6  # each needs two authors
LIGHT_VERBS = ["be", "have", "do", "go", "get", "come", "say", "make", "take"]  # they name no sense


def describe_senses(uses: pl.DataFrame) -> pl.DataFrame:
    """From uses with `word`, `sense`, `name`, `author_id`, `target` and `company`."""
    senses = uses.group_by("word", "sense").agg(
        pl.first("name"), uses=pl.len(), author_ids=pl.col("author_id").n_unique()
    )
    here, share = pl.col("here"), pl.col("uses") / pl.col("all_uses")
    keywords = (
        uses.explode("company")
        .filter(~pl.col("company").is_in(LIGHT_VERBS))
        .group_by("word", "sense", "company")
        .agg(here=pl.col("author_id").n_unique())
        .join(senses.with_columns(all_uses=pl.sum("uses").over("word")), on=["word", "sense"])
        .with_columns(expected=(here.sum().over("word", "company") * share))
        .filter(here >= pl.min_horizontal(2, "author_ids"), here >= pl.col("expected"))
        .sort(here * (here / pl.col("expected")).log(), "here", "company", descending=[True, True, False])
        .group_by("word", "sense")
        .agg(keywords=pl.col("company").head(KEYWORDS))
    )
    described = senses.join(keywords, on=["word", "sense"], how="left")
    described = described.join(_own_forms(uses), on=["word", "sense"], how="left")
    return described.with_columns(pl.col("keywords").fill_null([])).sort("word", "sense")


def _own_forms(uses: pl.DataFrame) -> pl.DataFrame:
    """A model often parts singular from plural, which the reader must not take for two senses."""
    count = pl.col("len")
    return (
        uses.group_by("word", "sense", form=pl.col("target").str.to_lowercase())
        .len()
        .filter(
            pl.col("sense").n_unique().over("word") > 1,
            pl.col("form").n_unique().over("word") > 1,
            count >= FORM_SHARE * count.sum().over("word", "sense"),
            count >= FORM_SHARE * count.sum().over("word", "form"),
        )
        .drop("len")
    )
