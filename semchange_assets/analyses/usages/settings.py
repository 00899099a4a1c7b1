"""What `[usages]` may say."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from semchange_assets.project.setting_types import Count, FilePath, Number, as_list, lower, word_and_class
from semchange_assets.project.settings import SettingsSection


class ModelSettings(SettingsSection):
    model: FilePath = Field(
        "pierluigic/xl-lexeme", description="An encoder's name on Hugging Face, or a folder that holds one."
    )
    layer: Annotated[int, Field(ge=0), Number] | None = Field(
        None,
        description="The layer to read. By default the last for `marked`, or else three quarters up.",
    )
    pooling: Annotated[Literal["word", "marked"], BeforeValidator(lower)] | None = Field(
        None,
        description="`word` averages the word's pieces. `marked`, the default for XL-LEXEME, puts the word "
        "in `<t>` tags and averages the sentence.",
    )


class UsageSettings(ModelSettings):
    """[Usages](usages.md) of chosen words, read by a contextual model. Needs the extra `contextual`."""

    words: Annotated[
        list[Annotated[str, AfterValidator(word_and_class)]],
        Field(min_length=1),
        BeforeValidator(as_list),
        AfterValidator(lambda words: list(dict.fromkeys(words))),
    ] = Field(description='Lemmas of any class, or of one: `["nice", "train/NOUN"]`.')
    per_bin: Count = Field(100, description="Most usages of a word sampled from a bin.")
    controls: Annotated[Count, Field(ge=4)] = Field(
        12, description="Random words, each with a quarter of `per_bin`, whose shift a change must exceed."
    )
    max_senses: Count = Field(8, description="Most clusters of a word's usages.")
    permutations: Annotated[Count, Field(ge=999)] = Field(
        999, description="Shuffles of the dates in each test."
    )
