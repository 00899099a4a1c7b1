"""The meaning of a construction's own word."""

from itertools import product

import numpy as np
import polars as pl
import pytest

from semchange_assets.analyses.constructions.method.blocks import use_blocks
from semchange_assets.analyses.constructions.method.change import against_chance
from semchange_assets.analyses.constructions.method.measures.meaning import Meaning
from semchange_assets.analyses.constructions.method.uses import REACH, own_word_rows, read_uses
from semchange_assets.search.index import Index
from semchange_assets.search.matching import find_matches
from semchange_assets.search.query import parse_query
from semchange_assets.vectors.encoder import EnglishEncoder


def uses_of(words, means, authors):
    """Two periods, with noise."""
    vectors = means + 0.1 * np.random.default_rng(0).normal(size=means.shape)
    periods = np.arange(len(words)) * 2 // len(words)
    rows = {"period": periods, "author_id": authors, "word": words, "vector": vectors.tolist()}
    return pl.DataFrame(rows)


def test_meaning_is_the_energy_distance_between_authors_mean_vectors():
    uses = uses_of(
        ["going"] * 40, np.eye(4)[[0] * 30 + [1] * 10], np.random.default_rng(1).integers(6, size=40)
    )
    blocks = [
        (period, np.mean(own["vector"].to_list(), axis=0))
        for (period, _), own in uses.group_by("period", "author_id")
    ]

    def distance(*periods):
        pairs = (pair for pair in product(blocks, repeat=2) if pair[0] is not pair[1])
        return np.mean(
            [((one[1] - two[1]) ** 2).sum() / 2 for one, two in pairs if (one[0], two[0]) == periods]
        )

    expected = 2 * distance(0, 1) - distance(0, 0) - distance(1, 1)
    assert Meaning(use_blocks(uses)).observed.effect == pytest.approx([expected])


def test_one_word_gaining_on_another_is_no_change_of_meaning():
    is_second = np.array([0] * 25 + [1] * 5 + [0] * 5 + [1] * 25)

    def p_value(words):
        return against_chance(
            Meaning(use_blocks(uses_of(words, np.eye(4)[is_second], range(60)))), 199
        ).p_value

    assert p_value(["awfully"] * 60) < 0.01
    assert p_value(np.array(["awfully", "terribly"])[is_second]) > 0.2


def index_of(sentences):
    """Each is a text. All words are nouns."""
    rows = [
        (f"text{number:02}", word, len(" ".join(words[:at])) + bool(at))
        for number, words in enumerate(map(str.split, sentences))
        for at, word in enumerate(words)
    ]
    tokens = pl.DataFrame(rows, ["doc_id", "form", "char_start"], orient="row")
    return Index.of(
        tokens.with_columns(
            norm="form", lemma="form", pos=pl.lit("NOUN"), tag=pl.lit("NN"), sentence=0, passage=0
        )
    )


def test_the_own_word_is_the_last_within_the_match_and_never_the_collocate():
    index = index_of(["bored half to death death", "death to death", "bored to tears", "go to death"])
    matches = find_matches(index, [parse_query('@"bored|death" []? "to" "death|tears"')])
    assert own_word_rows(index, matches, ["death", "half"]).rows() == [("text00", 0, 3), ("text01", 0, 7)]
    assert own_word_rows(index, matches, ["bored"]).is_empty()
    assert own_word_rows(index, matches.where(slice(0)), ["death"]).is_empty()


class Watched(EnglishEncoder):
    def embed(self, usages):
        self.usages = usages
        return super().embed(usages)


def test_the_encoder_finds_a_new_sense_in_short_windows_and_none_in_new_company():
    def movement(early, late):
        indexes, hits, filler = {}, [], "and so it was " * 4
        for period, (frame, fillers) in enumerate((early, late)):
            index = index_of(f"{filler}{frame.format(word)} {filler}" for word in fillers.split())
            rows = find_matches(index, [parse_query('"lot"')]).start
            indexes[str(period)] = index
            hits.append(
                index.locate(rows).with_columns(
                    row=rows, bin=pl.lit(str(period)), period=period, author_id="doc_id"
                )
            )
        uses = read_uses(indexes, pl.concat(hits), encoder := Watched(), 12, seed=1)
        assert uses["word"].to_list() == ["lot"] * 12
        assert {len(each.split()) for side in ("before", "after") for each in encoder.usages[side]} == {REACH}
        return Meaning(use_blocks(uses)).movement()

    land = "he bought a vacant lot of {} to build on", "land ground earth meadow pasture field soil"
    trouble = "we had a lot of {}", "trouble fun luck work pain worry bother"
    food = "we had a lot of {}", "bread beer soup meat cake wine cheese"
    assert movement(land, trouble) > 2 * movement(food, trouble)
