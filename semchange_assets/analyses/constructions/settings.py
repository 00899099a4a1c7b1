"""What `[constructions.NAME]` may say."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from semchange_assets.analyses.constructions.tables.hits import CollocateSamples
from semchange_assets.coding.settings import CodedSettings
from semchange_assets.project.setting_types import (
    Count,
    Share,
    Texts,
    Word,
    WordClass,
    as_list,
    lower,
)


class StudySettings(CodedSettings):
    """A study of one construction. A project may have any number."""

    tested_hits = CollocateSamples

    phrase: Texts = Field([], description="The construction's fixed words, or a list of such phrases.")
    query: Texts = Field([], description="A [CQL query](constructions.md#queries), or a list of them.")
    bin_words: dict[str, Count] = Field(
        {}, description='With `hits`, the words searched, for rates: `{ "1990-1999" = 25000000 }`.'
    )
    collocate: Annotated[list[WordClass], BeforeValidator(as_list)] = Field(
        [],
        description="The collocate's Universal POS tag, or a list. Not needed if every query has an `@`. "
        'With `hits`, `"match"` makes the match itself the collocate.',
    )
    side: Annotated[Literal["left", "right", "either"], BeforeValidator(lower)] = Field(
        "either", description="Where the collocate stands."
    )
    window: Count = Field(15, description="Greatest distance of the collocate, in words.")
    exclude: Texts = Field([], description="Phrases or queries; a hit that overlaps one is set aside.")
    exclude_collocates: Annotated[list[Word], BeforeValidator(as_list)] = Field(
        [], description="Lemmas whose hits are set aside."
    )
    max_hits: Count = Field(800, description="Most hits sampled from a bin.")
    even_bins: bool = Field(False, description="Cut every bin's sample to the size of the smallest.")
    min_hits: Count = Field(10, description="A bin with fewer hits is left out.")
    max_author_share: Annotated[Share, Field(gt=0)] = Field(
        0.25, description="Greatest share of a bin's sample that one author may have."
    )
    replicates: Count = Field(1000, description="Bootstrap replicates for each bin.")
    draws: Count = Field(500, description="Collocates drawn, with replacement, in each replicate.")
    permutations: Annotated[Count, Field(ge=999)] = Field(
        999, description="Shuffles of the dates in each test."
    )
    posterior_draws: Annotated[Count, Field(ge=100)] = Field(
        1000, description="Draws in each of the four chains of a regression."
    )
    paper_regression: bool = Field(
        False,
        description="Also fit Fonteyn and Manjavacas’s regressions, whose intervals are far too narrow.",
    )

    @model_validator(mode="before")
    @classmethod
    def _match_as_collocate(cls, written: Any) -> Any:
        if not isinstance(written, dict) or lower(written.get("collocate")) != "match":
            return written
        if not written.get("hits"):
            raise ValueError('collocate = "match" goes with hits; in a query, put @ before the word')
        columns = written.get("columns", {})
        return written | {
            "collocate": [],
            "columns": columns | {"collocate": "match"} if isinstance(columns, dict) else columns,
        }

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not (self.phrase or self.query or self.hits):
            raise ValueError('needs phrase, query or hits, as in phrase = "to death"')
        if self.hits and self.query:
            raise ValueError("query searches the corpora, which hits stands in for; remove one of the two")
        if self.bin_words and not self.hits:
            raise ValueError("bin_words goes with hits; the words of a corpus are counted")
        if self.max_hits < self.min_hits:
            raise ValueError(f"max_hits ({self.max_hits}) is below min_hits ({self.min_hits})")
        return self

    def summary(self) -> str:
        sought = " or ".join([*(f'"{phrase}"' for phrase in self.phrase), *self.query]) or "a concordance"
        return f"{sought} + {' or '.join(self.collocate)}" if self.collocate else sought
