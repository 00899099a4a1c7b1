"""What every kind of study may say: where its hits come from, and which texts count."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import BeforeValidator, Field, model_validator

from semchange_assets.analysis import Project
from semchange_assets.engine.build import Declared
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.setting_types import FilePath, NamePattern, Texts, Word, Year, as_list
from semchange_assets.project.settings import SettingsSection
from semchange_assets.project.text import choices
from semchange_assets.search.meaning import check_query

SCOPE = {"start", "end", "corpora", "genres"}
Heading = Literal[
    "left",
    "match",
    "right",
    "sentence",
    "year",
    "author",
    "source",
    "title",
    "genre",
    "corpus",
    "collection",
    "collocate",
    "reading",
]


class HitSettings(SettingsSection):
    hits: FilePath | None = Field(
        None, description="A [concordance](review.md#a-concordance-alone) to study in place of the corpora."
    )
    columns: dict[Heading, str] = Field(
        {},
        description="With `hits`, your own headings, where they differ: "
        '`{ left = "pre", year = "written" }`.',
    )
    year_in_name: NamePattern = Field(
        False,
        description="With `hits` and no year column, date each line by its source's name, as for a corpus.",
    )
    quote: bool = Field(True, description="With `false`, the hits' text stays out of the report.")
    start: Year | None = Field(None, description="Leave out earlier texts.")
    end: Year | None = Field(None, description="Leave out later texts.")
    corpora: Texts = Field([], description="Search only these corpora.")
    genres: Annotated[list[Word], BeforeValidator(as_list)] = Field(
        [], description="Search only these genres."
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.hits and self.corpora:
            raise ValueError("corpora are what hits stands in for; remove one of the two")
        if self.columns and not self.hits:
            raise ValueError("columns goes with hits; a corpus has a setting of that name too")
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"end ({self.end}) lies before start ({self.start})")
        return self

    def limits(self, *more: str) -> str:
        """For the methods text."""
        given = {key: getattr(self, key) for key in ("start", "end", "corpora", "genres", *more)}
        named = [
            f"{key} = {', '.join(own) if isinstance(own, list) else own}" for key, own in given.items() if own
        ]
        return f" (limited by {'; '.join(named)})" if named else ""

    def check_search(self, project: Project, place: str, queries: list[str]) -> None:
        """Before anything is built, which may take hours."""
        tagger = project.settings.tagger
        try:
            for query in queries:
                check_query(query, project.settings.language == "en" and not (tagger.model or tagger.spacy))
        except SettingsError as error:
            raise SettingsError(f"{place} {error}") from None
        studied = [corpus for corpus, settings in project.settings.corpora.items() if settings.studied]
        for corpus in set(self.corpora) - set(studied):
            raise SettingsError(
                f"{place} corpora names {corpus}, which is no studied corpus. {choices(corpus, studied)}"
            )


class MayHaveConcordance:
    """For an `Analysis` whose settings are `HitSettings`."""

    settings: Any

    def own_files(self) -> Sequence[str]:
        return [self.settings.hits] if self.settings.hits else []

    def needs_corpus(self) -> bool:
        return not self.settings.hits


def in_scope(study: Declared) -> pl.Expr:
    wanted = (
        pl.col(name).fill_null("unknown").is_in(own)
        for name, own in (("corpus", study.corpora), ("genre", study.genres))
        if own
    )
    return pl.all_horizontal(
        pl.col("year").is_between(study.start or 0, study.end or 9999), *wanted
    ).fill_null(False)
