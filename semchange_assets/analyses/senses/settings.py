"""What `[senses]` may say."""

from typing import Annotated

from pydantic import Field

from semchange_assets.project.setting_types import Count, Share, Words
from semchange_assets.project.settings import SettingsSection


class SenseSettings(SettingsSection):
    """Sense tracking, which runs when this section is present."""

    words: Words | None = Field(None, description="Noun lemmas to track. Omit for all that have clusters.")
    slice: Count | None = Field(
        None, description="Years in a time slice. By default it follows the amount of text."
    )
    curvature: Annotated[Share, Field(gt=0)] = Field(
        0.3, description="Terms with a lower clustering coefficient are dropped."
    )
    min_edge_count: Count = Field(1, description="Times that two terms must be listed together in a slice.")
    unit_similarity: Annotated[Share, Field(gt=0)] = Field(
        0.5, description="Share of terms that a cluster must have in common with a unit to join it."
    )
    path_similarity: Annotated[Share, Field(gt=0)] = Field(
        0.3, description="Cosine of two units' sets of terms at which they share a path."
    )
    vector_similarity: Annotated[Share, Field(gt=0)] = Field(
        0.6,
        description="Cosine of two paths' term vectors at which they are one. With 1, senses use no vectors.",
    )
