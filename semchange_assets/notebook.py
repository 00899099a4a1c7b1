"""What `open_project` gives a notebook."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from semchange_assets.engine.query import ProjectTables
from semchange_assets.project.errors import SemchangeError

if TYPE_CHECKING:
    import pandas as pd
    from gensim.models import KeyedVectors

    from semchange_assets.engine.lineage import Lineage
    from semchange_assets.engine.table import Table
    from semchange_assets.project.folder import Project


class Profile(NamedTuple):
    uses: "pd.DataFrame"  # a row for each
    by_bin: "pd.DataFrame"  # uses, per_million, texts, authors, dispersion
    company: "pd.DataFrame"  # by bin and relation, with log_dice


class OpenProject(ProjectTables):
    """Its methods import what they need, so that `sql` starts at once. All but `sql` refuse stale tables."""

    def load(self) -> "Project":
        from semchange_assets.registry import load_project

        return load_project(self.root)

    def known_tables(self) -> "Sequence[type[Table]]":
        from semchange_assets.registry import built_in_tables

        try:
            return self.load().tables()
        except SemchangeError:  # what is published stays readable
            return built_in_tables()

    def lineage(self) -> "Lineage":
        from semchange_assets.engine.lineage import Lineage

        return Lineage(self.load())

    def search(self, query: str) -> "pd.DataFrame":
        """The concordance of a phrase or a CQL query, as `semchange kwic` gives it."""
        from semchange_assets.foundation.questions import concordance
        from semchange_assets.foundation.tagger_choice import tagger_choice
        from semchange_assets.search.meaning import understand

        lineage = self.lineage()
        sought = understand(tagger_choice(lineage.project), query)
        for remark in sought.remarks:
            warnings.warn(remark, stacklevel=2)
        return concordance(lineage, sought.pattern).to_pandas()

    def word(self, lemma: str) -> Profile:
        """A word's uses, frequency and company, as `semchange word` gives them."""
        from semchange_assets.foundation.questions import word_profile

        sketch = word_profile(self.lineage(), lemma).sketch
        return Profile(sketch.uses.to_pandas(), sketch.by_bin.to_pandas(), sketch.company.to_pandas())

    def vectors(self) -> "KeyedVectors":
        from semchange_assets.foundation.tables.vectors import Embeddings
        from semchange_assets.vectors.space import from_table

        return from_table(self.lineage().published(Embeddings)(Embeddings).collect())
