"""A word's senses in the explorer."""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.usages.giving_names import give_name
from semchange_assets.analyses.usages.lookup import look_up_lemma
from semchange_assets.analyses.usages.section import usage_section
from semchange_assets.analyses.usages.settings import settings_of
from semchange_assets.analyses.usages.tables import UsageSenses
from semchange_assets.analyses.usages.wording import name_sense
from semchange_assets.analysis import Lineage
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.setting_types import word_and_class
from semchange_assets.report.assembly import draw


def _word(asked: Mapping[str, str]) -> str:
    try:
        return word_and_class(asked["word"])
    except ValueError:
        raise SettingsError(
            "Senses are shown for one word, which may have a class, as in train/NOUN."
        ) from None


def show_senses(lineage: Lineage, asked: Mapping[str, str]) -> dict[str, Any]:
    warnings: list[str] = []
    scan, entries = look_up_lemma(lineage, settings_of(lineage.project), _word(asked), warnings.append)
    senses = scan(UsageSenses).filter(pl.col("word").is_in(entries)).sort("word", "sense").collect()
    return {
        "section": draw(usage_section(scan, (), entries)),
        "senses": [row | {"label": name_sense(row)} for row in senses.to_dicts()],
        "warnings": warnings,
    }


def name_senses(lineage: Lineage, asked: Mapping[str, str]) -> str:
    labels, name = json.loads(asked["labels"]), asked["name"].strip()
    if not labels or not name:
        raise SettingsError("Tick one sense to name, or several to merge, and type a name.")
    return give_name(
        lineage, _word(asked), [int(label.split()[0]) for label in labels], name, lambda _: None, labels
    )
