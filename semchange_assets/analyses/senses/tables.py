"""From lists of nouns to senses and their history."""

from typing import Annotated, Any

import polars as pl

from semchange_assets.engine.columns import FINITE, NOT_EMPTY, SHARE, bin_column, doc_column
from semchange_assets.engine.table import Table, column

EVENT_KINDS = [
    "existing",
    "broadening",
    "narrowing",
    "split",
    "merge",
    "novel_related",
    "novel_unrelated",
    "lost",
]


class Coordinations(Table):
    """A term in a list, such as *sand* in *rock, sand and gravel*."""

    doc_id: str = doc_column()
    bin: str = bin_column()
    sentence: pl.Int32 = column("The sentence, as in `tagged_tokens`.", ge=0)
    list_start: pl.Int32 = column("The position of the list's first term, which identifies the list.", ge=0)
    position: pl.Int32 = column("The position of the term's head.", ge=0)
    passage: pl.Int32 = column("The passage, as in `cleaned_corpus`.", ge=0)
    char_start: pl.Int32 = column("Characters in the passage before the head.", ge=0)
    char_end: pl.Int32 = column("Characters in the passage up to the head's end.", ge=1)
    term: str = column("A noun's lemma, or a noun phrase of two words.", **NOT_EMPTY)


class SenseClusters(Table):
    """A term in a cluster: one sense, as one time slice shows it."""

    cluster_id: str = column("The slice's first year and the cluster's number.")
    slice_start: pl.Int32 = column("The slice's first year.")
    slice_end: pl.Int32 = column("The slice's last year, or the latest text's if that is earlier.")
    term: str = column("The term.", **NOT_EMPTY)
    core: bool = column("False for a neighbour of the cluster, which may belong to several.")

    key = ("cluster_id", "term")


def slice_years(clusters: pl.LazyFrame) -> int | None:
    """The width of the slices in `sense_clusters`, if it has any."""
    return clusters.select((pl.col("slice_end") - pl.col("slice_start")).max() + 1).collect().item()


class SenseUnits(Table):
    """A unit: one sense of a word, followed across time slices."""

    word: str = column("The word.")
    unit_id: str = column("The word and the unit's number.", unique=True)
    first_year: pl.Int32 = column("The first year of its first slice.")
    last_year: pl.Int32 = column("The last year of its last slice.")
    representative: Annotated[pl.List, pl.String()] = column("The terms in more than half of its clusters.")
    n_clusters: pl.Int32 = column("Its clusters.", ge=1)

    @staticmethod
    def check_years_are_in_order() -> pl.Expr:
        return pl.col("first_year") <= pl.col("last_year")


class SenseUnitClusters(Table):
    """A cluster in a unit."""

    word: str = column("The word.")
    unit_id: str = column("The unit, as in `sense_units`.")
    cluster_id: str = column("The cluster, as in `sense_clusters`.")

    key = ("word", "cluster_id")


class SensePaths(Table):
    """A unit in a path. A path groups a word's related senses."""

    word: str = column("The word.")
    path_id: str = column("The word and the path's number.")
    unit_id: str = column("The unit, as in `sense_units`.", unique=True)


def _control_column(group: str) -> Any:
    return column(
        f"holds, fails or untestable, among authors of one {group}; empty unless `p_adjusted` is at most "
        f"0.05.",
        nullable=True,
        isin=["holds", "fails", "untestable"],
    )


class SenseEvents(Table):
    """An event in the history of a word's senses. Most are chance: rely only on the confirmed ones."""

    event_id: str = column("The word and the event's number.", unique=True)
    word: str = column("The word.")
    year: pl.Int32 = column("The first year of the slice that shows it; for lost, of the next slice.")
    kind: str = column(f"{', '.join(EVENT_KINDS)}.", isin=EVENT_KINDS)
    path_id: str = column("The path, as in `sense_paths`.")
    unit_id: str = column("The unit, as in `sense_units`.")
    terms: Annotated[pl.List, pl.String()] = column("The terms gained or lost, commonest first.")
    partners: Annotated[pl.List, pl.String()] = column("For a split or merge, the other side's terms.")
    before_until: pl.Int32 = column(
        "The last year that counts as before. The years that suggested it do not count."
    )
    after_from: pl.Int32 = column("The first year that counts as after.")
    authors_before: pl.Int32 = column("Authors who list the word up to `before_until`.", ge=0)
    with_terms_before: pl.Int32 = column("Those of them who list it with the event's terms.", ge=0)
    authors_after: pl.Int32 = column("Authors who list the word from `after_from` on.", ge=0)
    with_terms_after: pl.Int32 = column("Those of them who list it with the event's terms.", ge=0)
    p_value: float = column("Fisher's one-sided p; empty if there is no test.", **SHARE)
    p_adjusted: float = column("The same, Bonferroni-adjusted over the word's tested events.", **SHARE)
    within_genre: str = _control_column("genre")
    within_corpus: str = _control_column("corpus")
    company: bool = column("Whether it passed the test and failed no control: the word's company changed.")
    likeness: float = column(
        "The cosine of its lists' terms with those of the other side.", nullable=True, **FINITE
    )
    other_uses_shift: float = column(
        "How far the word's uses outside lists move with it.", nullable=True, **FINITE
    )
    other_uses_p: float = column("The p of that, Benjamini-Hochberg-adjusted across words.", **SHARE)
    confirmed: bool = column("Whether the other uses move with it too, so that it is a change of sense.")
    reason: str = column("Why it is not confirmed.", nullable=True)

    @staticmethod
    def check_confirmed_events_passed_and_others_have_a_reason() -> pl.Expr:
        passed = (pl.col("p_adjusted") <= 0.05) & pl.all_horizontal(pl.col("^within_.*$") != "fails")
        passed &= pl.col("company") & (pl.col("other_uses_p") <= 0.05)
        return pl.when("confirmed").then(passed.fill_null(False)).otherwise(pl.col("reason").is_not_null())


class CompanyChanges(SenseEvents):
    """An event that passed on the lists, before the adjustment across words."""


class _ListedWord(Table):
    word: str = column("The word.")
    doc_id: str = doc_column()
    year: pl.Int32 = column("The text's year.")
    bin: str = bin_column()
    position: pl.Int32 = column("The word's position, as in `coordinations` and `tagged_tokens`.", ge=0)
    companions: Annotated[pl.List, pl.String()] = column("The other terms of the list.")


class SenseEvidence(_ListedWord):
    """A list that is counted for a change of company: after a gain, or before a loss."""

    event_id: str = column("The event, as in `sense_events`.")


class SenseUses(_ListedWord):
    """A use of a word in a list, and the unit that the list fits best."""

    unit_id: str = column("The unit, as in `sense_units`.")
    clustered: bool = column("Whether it fits a cluster that the unit has in the list's own slice.")

    key = ("doc_id", "position")
