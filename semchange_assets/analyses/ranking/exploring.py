"""The ranking in the explorer."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.ranking.tables import WordChange
from semchange_assets.analyses.ranking.wording import NAMED, RANKING_CAVEAT, count_verdicts, state_word_change
from semchange_assets.analysis import Lineage
from semchange_assets.engine.scan import Scan, last_published
from semchange_assets.inference.verdicts import label

PAGE = 50


def list_ranking(lineage: Lineage, asked: Mapping[str, str]) -> dict[str, Any]:
    """Limited to a `word`, a `verdict`, `kind`, `pos` or `change_bin`, or to words with some `letters`."""
    page = max(1, int(asked.get("page", 1)))
    every = last_published(lineage.store, WordChange.table_name(), WordChange).collect()
    limits = {
        name: asked[name] for name in ("word", "verdict", "kind", "pos", "change_bin") if asked.get(name)
    }
    has_letters = pl.col("word").str.contains(asked.get("letters", "").strip().lower(), literal=True)
    shown = every.filter(has_letters, **limits).sort("rank")
    return {
        "ranked": len(every),
        "total": len(shown),
        "pageSize": PAGE,
        "remark": (
            f"{count_verdicts(Scan({}, stand_ins={WordChange: every.lazy()}))}. "
            f"{RANKING_CAVEAT.partition('. ')[0]}."
        ),
        "choices": {
            name: every[name].drop_nulls().unique().sort().to_list()
            for name in ("verdict", "kind", "pos", "change_bin")
        },
        "words": [
            {name: row[name] for name in ("rank", "word", "pos", "score", "verdict", "kind", "change_bin")}
            | {side: ", ".join(row[f"neighbours_{side}"][:NAMED]) for side in ("before", "after")}
            | {"sentence": state_word_change(row), "label": label(row["verdict"])}
            for row in shown[(page - 1) * PAGE : page * PAGE].to_dicts()
        ],
    }
