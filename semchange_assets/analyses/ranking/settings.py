"""What `[discovery]` may say."""

from typing import Annotated

from pydantic import Field

from semchange_assets.project.setting_types import Count
from semchange_assets.project.settings import SettingsSection


class DiscoverySettings(SettingsSection):
    """The [ranking](discovery.md) of all words by change, which runs when this section is present."""

    min_uses: Count = Field(50, description="Rarer words are not ranked.")
    shuffles: Annotated[Count, Field(ge=5)] = Field(
        20,
        description="Runs with shuffled dates, and as many within genre. With under 20, a change "
        "that is alone in the corpus cannot be confirmed.",
    )
