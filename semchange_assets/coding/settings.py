"""What a study may say of its coding."""

import re
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.engine.table import Table
from semchange_assets.foundation.study_settings import HitSettings
from semchange_assets.project.setting_types import Count, Words

WORKBOOK_COLUMNS = (
    *("left_context", "match", "right_context", "collocate"),
    *("corrected_collocate", "exclude", "reading", "note"),
    *(
        "sample_order",
        "status",
        "reason",
        "year",
        "author",
        "title",
        "attestation_id",
        "collocate_as_written",
    ),
)


def _code_name(name: str) -> str:
    taken = {column.replace("_", "") for column in WORKBOOK_COLUMNS if column != name or name != "reading"}
    if not re.fullmatch(r"[^\W_][\w ]*", name) or re.sub("[ _]", "", name.lower()) in taken:
        raise ValueError("a code needs a name of letters and digits that the workbook does not have yet")
    return name


class CodedSettings(HitSettings):
    tested_hits: ClassVar[type[Table]] = Attestations  # or a sample of them, by `attestation_id`

    codes: dict[Annotated[str, AfterValidator(_code_name)], Words] = Field(
        {},
        description="[Columns to code](review.md#coding) in the workbook, each with its allowed values: "
        '`{ reading = ["literal", "intensifier"] }`.',
    )
    code_sample: Count = Field(50, description="Hits from each bin that the workbook offers for coding.")
