import polars as pl
import pytest

from semchange_assets.tagging.annotate import TaggerChoice, tag_passages


@pytest.fixture(scope="session")
def tag():
    """Tag passages of one document."""

    def tag(*texts, choice=None):
        passages = pl.DataFrame({"doc_id": "doc", "passage": range(len(texts)), "text": texts})
        return pl.concat(tag_passages(passages, choice or TaggerChoice()))

    return tag
