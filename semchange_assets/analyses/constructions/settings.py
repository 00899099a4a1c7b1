"""What `[constructions.NAME]` may say."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from semchange_assets.project.setting_types import (
    Count,
    FilePath,
    NamePattern,
    Share,
    Texts,
    Word,
    WordClass,
    Year,
    as_list,
    lower,
)
from semchange_assets.project.settings import SettingsSection


class StudySettings(SettingsSection):
    """A study of one construction. A project may have any number."""

    phrase: Texts = Field([], description="The construction's fixed words, or a list of such phrases.")
    query: Texts = Field([], description="A [CQL query](constructions.md#queries), or a list of them.")
    hits: FilePath | None = Field(
        None, description="A [concordance](review.md#a-concordance-alone) to study in place of the corpora."
    )
    year_in_name: NamePattern = Field(
        False,
        description="With `hits` and no year column, date each line by its source's name, as for a corpus.",
    )
    bin_words: dict[str, Count] = Field(
        {}, description='With `hits`, the words searched, for rates: `{ "1990-1999" = 25000000 }`.'
    )
    quote: bool = Field(True, description="With `false`, the hits' text stays out of the report.")
    collocate: Annotated[list[WordClass], BeforeValidator(as_list)] = Field(
        [], description="The collocate's Universal POS tag, or a list. Not needed if every query has an `@`."
    )
    side: Annotated[Literal["left", "right", "either"], BeforeValidator(lower)] = Field(
        "either", description="Where the collocate stands."
    )
    window: Count = Field(15, description="Greatest distance of the collocate, in words.")
    exclude: Texts = Field([], description="Phrases or queries; a hit that overlaps one is set aside.")
    exclude_collocates: Annotated[list[Word], BeforeValidator(as_list)] = Field(
        [], description="Lemmas whose hits are set aside."
    )
    start: Year | None = Field(None, description="Leave out earlier texts.")
    end: Year | None = Field(None, description="Leave out later texts.")
    corpora: Texts = Field([], description="Search only these corpora.")
    genres: Annotated[list[Word], BeforeValidator(as_list)] = Field(
        [], description="Search only these genres."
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
        False, description="Also fit the first paper’s regressions, whose intervals are far too narrow."
    )

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not (self.phrase or self.query or self.hits):
            raise ValueError('needs phrase, query or hits, as in phrase = "to death"')
        if self.hits and (self.query or self.corpora):
            raise ValueError(
                "query and corpora search the corpora, which hits stands in for; remove them, or it"
            )
        if self.bin_words and not self.hits:
            raise ValueError("bin_words goes with hits; the words of a corpus are counted")
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"end ({self.end}) lies before start ({self.start})")
        if self.max_hits < self.min_hits:
            raise ValueError(f"max_hits ({self.max_hits}) is below min_hits ({self.min_hits})")
        return self

    def summary(self) -> str:
        sought = " or ".join([*(f'"{phrase}"' for phrase in self.phrase), *self.query]) or "a concordance"
        return f"{sought} + {' or '.join(self.collocate)}" if self.collocate else sought
