"""What `[variants.NAME]` may say."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from semchange_assets.foundation.study_settings import HitSettings
from semchange_assets.project.setting_types import Texts


class VariantSettings(HitSettings):
    """A study of [ways of saying one thing](variants.md). A project may have any number."""

    queries: dict[Annotated[str, Field(min_length=1)], Texts] = Field(
        {}, description="For each variant's name a phrase or query, or a list of them."
    )
    variant: str | None = Field(None, description="With `hits`, the column that names each row's variant.")
    predictors: Texts = Field([], description="With `hits`, more columns that the model allows for.")
    allow_for_genre: bool = Field(True, description="With `false`, genre is no predictor.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.hits and self.queries:
            raise ValueError("queries search the corpora, which hits stands in for; remove one of the two")
        if self.hits and not self.variant:
            raise ValueError('needs the column that codes the variant, as in variant = "type"')
        if not self.hits and (len(self.queries) < 2 or not all(self.queries.values())):
            raise ValueError(
                'needs hits, or two or more queries, as in queries = { on = "on", upon = "upon" }'
            )
        if not self.hits and (self.variant or self.predictors):
            raise ValueError("variant and predictors name columns of a concordance, so they need hits")
        named = [each.strip().casefold() for each in (self.variant or "", *self.predictors)]
        if len(set(named)) < len(named):
            raise ValueError("a column is named twice among variant and predictors")
        return self

    def summary(self) -> str:
        return " or ".join(self.queries) or f"the variants in the column {self.variant}"
