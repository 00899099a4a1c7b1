import polars as pl

from semchange_assets.tagging.annotate import tag_passages


def test_an_old_form_that_two_verbs_share_goes_to_the_likelier():
    text = "He singeth a song. He batheth his feet. Thou puttest it down."
    tokens = pl.concat(tag_passages(pl.DataFrame({"doc_id": ["a"], "passage": [0], "text": [text]})))
    assert tokens.filter(pos="VERB")["lemma"].to_list() == ["sing", "bathe", "put"]
