import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.analyses.constructions.method.sampling import sample_hits


def hits_by(counts, anonymous=False):
    return pl.DataFrame(
        [
            (f"{author_id}-{hit}", f"text {author_id}", None if anonymous else f"author {author_id}")
            for author_id, count in enumerate(counts)
            for hit in range(count)
        ],
        schema=dict.fromkeys(["attestation_id", "doc_id", "author"], pl.String),
        orient="row",
    ).with_columns(year=1700 + pl.col("doc_id").str.tail(1).cast(int) * 10, bin=pl.lit("1700-1749"))


@given(st.lists(st.integers(1, 40), min_size=4, max_size=5), st.integers(4, 60), st.booleans())
def test_the_sample_is_the_largest_that_keeps_every_author_to_a_quarter(counts, most, anonymous):
    sample = sample_hits(hits_by(counts, anonymous), seed=1, max_hits=most, min_hits=4).hits
    taken = list(counts)  # the slow way: take from the largest author until both limits hold
    while sum(taken) > most or max(taken) > sum(taken) / 4:
        taken[taken.index(max(taken))] -= 1
    assert len(sample) == sum(taken)
    assert sample["doc_id"].value_counts()["count"].max() <= len(sample) / 4


def test_a_cap_that_cannot_be_met_is_reported():
    sample = sample_hits(hits_by([90, 10]), seed=1, max_hits=40)
    assert (len(sample.hits), sample.largest_share) == (40, 0.75)


def test_a_thin_bin_gives_no_sample():
    assert sample_hits(hits_by([1] * 9), seed=1).hits.is_empty()


def test_the_seed_alone_decides():
    hits = hits_by([30] * 6)
    first, reordered, other = (
        sample_hits(frame, seed=seed, max_hits=40).hits
        for frame, seed in ((hits, 1), (hits.reverse(), 1), (hits, 2))
    )
    assert first.equals(reordered)
    assert not first.equals(other)
