"""Naming and merging senses, for the command and the explorer."""

from collections.abc import Callable, Collection

import polars as pl

from semchange_assets.analyses.usages.lookup import look_up_lemma
from semchange_assets.analyses.usages.method.naming import Name, as_example
from semchange_assets.analyses.usages.names_file import add_names
from semchange_assets.analyses.usages.settings import NAMES_FILE, settings_of
from semchange_assets.analyses.usages.tables import UsageSamples, UsageSenses, UsageSenseUses
from semchange_assets.analyses.usages.wording import name_sense
from semchange_assets.analysis import Lineage
from semchange_assets.project.errors import SemchangeError, SettingsError

EXAMPLES = 5


def give_name(
    lineage: Lineage,
    word: str,
    numbers: Collection[int],
    name: str,
    warn: Callable[[str], None],
    seen: Collection[str] | None = None,
) -> str:
    """Says what it did. `seen` are the labels under which the researcher saw those senses."""
    scan, (entry, *others) = look_up_lemma(lineage, settings_of(lineage.project), word, warn)
    if others or entry != word:  # a sense's number holds for one entry only
        raise SettingsError(f"Give the word with its class: {' or '.join([entry, *others])}.")
    uses = (
        scan(UsageSenseUses)
        .filter(word=entry)
        .join(scan(UsageSamples), on=["word", "doc_id", "position"])
        .collect()
    )
    if absent := set(numbers) - set(uses["sense"]):
        raise SettingsError(f"{entry} has no sense {min(absent)}. `semchange word {entry}` lists its senses.")
    labels = [
        *map(
            name_sense,
            scan(UsageSenses).filter(pl.col("sense").is_in(list(numbers)), word=entry).collect().to_dicts(),
        )
    ]
    if seen is not None and set(seen) != set(labels):
        raise SemchangeError("The senses have changed since this page was drawn. Load it again.")
    # By group, so that a sense that was merged is named in all its parts.
    typical = uses.filter(pl.col("sense").is_in(list(numbers))).sort(
        -pl.col("typicality"), "doc_id", "position"
    )
    examples = (
        own.head(EXAMPLES).select("before", "target", "after").rows() for own in typical.partition_by("group")
    )
    with lineage.store.lock(NAMES_FILE):
        add_names(
            lineage.project.root / NAMES_FILE,
            [Name(entry, name, [as_example(*row) for row in rows]) for rows in examples],
        )
    return (
        f"Sense {' and '.join(labels)} of {entry} is now “{name}”, in {NAMES_FILE}. "
        "Merging changes the numbers. `semchange run` brings it into the tables and the report."
    )
