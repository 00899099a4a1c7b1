import polars as pl
import pytest

from semchange_assets.inference.authors import AUTHOR_ID, with_author_ids

TEXTS = pl.DataFrame({"year": range(1800, 1850)}).with_columns(
    doc_id=pl.col("year").cast(str), author=pl.lit(None, str), bin=pl.lit("1800-1849"), group=1
)


@pytest.mark.parametrize("without", [[], ["author"], ["bin"], ["year"], ["bin", "year", "author"]])
def test_fifty_anonymous_texts_are_the_same_five_authors_in_a_study_and_a_notebook(without):
    in_a_study = TEXTS.select(AUTHOR_ID)["author_id"]
    in_a_notebook = with_author_ids(TEXTS.drop(without), "group")["author_id"]
    assert in_a_study.rle_id().to_list() == in_a_notebook.rle_id().to_list() == [at // 10 for at in range(50)]


def test_years_alone_are_cut_into_bins_and_a_named_author_stays_one():
    texts = pl.DataFrame({"year": range(1550, 1950)}).with_columns(
        author=pl.when(pl.col("year") % 2 == 0).then(7)
    )
    assert with_author_ids(texts)["author_id"].n_unique() == 8 * 5 + 1
