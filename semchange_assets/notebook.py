"""What `open_project` gives a notebook."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from semchange_assets.engine.query import ProjectTables
from semchange_assets.project.errors import SemchangeError

if TYPE_CHECKING:
    import pandas as pd
    from gensim.models import KeyedVectors

    from semchange_assets.analysis import Lineage, Project
    from semchange_assets.engine.table import Table
    from semchange_assets.foundation.questions import Found


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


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
        from semchange_assets.analysis import Lineage

        return Lineage(self.load())

    def search(
        self, query: str, *, sort: str = "year", sample: int | None = None, **scope: Any
    ) -> "pd.DataFrame":
        """Concordance lines, as `semchange kwic` gives them.

        Takes a phrase or a query. `sort` is year, author, left or right, and `sample` draws so many at
        random. `scope` may give `years`, as a pair, and lists of `bins`, `genres`, `authors` or `corpora`.
        Gives a row for each hit.

        >>> project.search("to death", years=(1700, 1799), sample=20)
        """
        return (
            self._find(query, scope)
            .lines(sort=sort, sample=sample, seed=self.load().settings.seed)
            .to_pandas()
        )

    def count(
        self,
        query: str,
        *,
        by: str | Sequence[str] = "bin",
        collocate: str | Sequence[str] = (),
        **scope: Any,
    ) -> "pd.DataFrame":
        """Hits, authors and rates, as `semchange count` gives them.

        Takes a phrase or a query, and the scope of `search`. `by` is one or more of bin, genre, author,
        corpus and year, and `collocate` the classes whose commonest words to name. Gives a row for each
        group.

        >>> project.count("to death", by=["bin", "genre"], collocate="VERB")
        """
        return self._find(query, scope).counts(_listed(by), _listed(collocate)).to_pandas()

    def _find(self, query: str, scope: Mapping[str, Any]) -> "Found":
        from semchange_assets.foundation.questions import Found, Scope

        found = Found(self.lineage(), query, Scope(**{name: _listed(value) for name, value in scope.items()}))
        for remark in found.remarks:
            warnings.warn(remark, stacklevel=3)
        return found

    def word(self, lemma: str) -> Profile:
        """Takes a lemma. Gives its uses, its frequency by bin and its company, as `semchange word` does.

        >>> project.word("rock").by_bin
        """
        from semchange_assets.foundation.questions import word_profile

        sketch = word_profile(self.lineage(), lemma).sketch
        return Profile(sketch.uses.to_pandas(), sketch.by_bin.to_pandas(), sketch.company.to_pandas())

    def vectors(self) -> "KeyedVectors":
        """Gives the table `embeddings` as gensim's vectors.

        >>> project.vectors().most_similar("starve")
        """
        from semchange_assets.foundation.tables.vectors import Embeddings
        from semchange_assets.vectors.space import from_table

        return from_table(self.lineage().published(Embeddings)(Embeddings).collect())
