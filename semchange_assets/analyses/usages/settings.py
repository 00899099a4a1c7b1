"""What `[usages]` may say."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from semchange_assets.analysis import Project
from semchange_assets.project.setting_types import Count, FilePath, Number, as_list, lower, word_and_class
from semchange_assets.project.settings import SettingsSection

NAMES_FILE = "sense_names.toml"


class ModelSettings(SettingsSection):
    model: FilePath | None = Field(
        None,
        description="An encoder's name on Hugging Face, or a folder that holds one. Needs the extra "
        "`contextual`. By default the shipped model for English, and the corpus's own vectors for another "
        "language.",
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

    @model_validator(mode="after")
    def _need_a_model(self) -> Self:
        if not self.model and (self.layer is not None or self.pooling):
            raise ValueError("`layer` and `pooling` belong to a named `model`. Name one, or remove them")
        return self


class UsageSettings(ModelSettings):
    """[Senses from all of a word's uses](usages.md). It and `[discovery]` each turn the other on."""

    words: Annotated[
        list[Annotated[str, AfterValidator(word_and_class)]],
        BeforeValidator(as_list),
        AfterValidator(lambda words: list(dict.fromkeys(words))),
    ] = Field(
        [],
        description='Lemmas, with or without a class: `["nice", "train/NOUN"]`. Those under [senses] are '
        "added.",
    )
    top: Annotated[int, Field(ge=0), Number] = Field(
        10, description="Nouns, verbs, adjectives and adverbs that are added from the top of the ranking."
    )
    per_bin: Count = Field(100, description="Most usages of a word sampled from a bin.")
    controls: Annotated[Count, Field(ge=4)] = Field(
        12, description="Ordinary words that a named `model` reads too, to learn each bin's style."
    )
    max_senses: Count = Field(8, description="Most senses of a word.")
    permutations: Annotated[Count, Field(ge=999)] = Field(
        999, description="Shuffles of the dates in each test."
    )


def settings_of(project: Project) -> UsageSettings:
    """The defaults, if it has no section."""
    return getattr(project.settings, "usages", None) or UsageSettings.model_validate({})
