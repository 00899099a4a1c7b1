"""The methods text's paragraph on usages."""

import polars as pl

from semchange_assets.analyses.usages.settings import UsageSettings
from semchange_assets.analyses.usages.tables import UsageSenseUses, UsageVectors
from semchange_assets.engine.scan import Scan


def describe(scan: Scan, usages: UsageSettings) -> str:
    encoders = scan(UsageVectors).select("encoder").head(1).collect()["encoder"]
    if encoders.is_empty():
        return ""
    return (
        f"Up to {usages.per_bin} uses of each chosen word were sampled from each bin, evenly over authors, "
        f"and embedded by {encoders[0]}. What ordinary words shared in a bin was "
        "taken off as its style. Groups of uses were found without the dates, and joined unless they "
        "differed in meaning and history, and each use was then assigned by a mixture with its own weights "
        "in each bin. A sense's rise or fall was proposed on half of the authors, and tested on the "
        f"others by {usages.permutations:,} permutations of the dates, with the "
        "Benjamini-Hochberg adjustment over all words' senses. It was confirmed if its odds changed "
        "fourfold, it moved the word further than the median ordinary word, and it did not "
        "fail within genre. Its range of years holds the likely steps in the share, and the middle halves of "
        "the likely linear changes, by 95% likelihood-ratio limits. Graded change is the average "
        "pairwise cosine distance across the cut that the ranking found "
        "(Giulianelli et al. 2020)."
    ) + _merges(scan)


def _merges(scan: Scan) -> str:
    merged = (
        scan(UsageSenseUses)
        .group_by("word")
        .agg(pl.col("group", "sense").n_unique())
        .filter(pl.col("group") > pl.col("sense"))
        .sort("word")
        .collect()
    )
    words = "; ".join(f"{word}, {found} into {left}" for word, found, left in merged.rows())
    return (
        f" The researcher merged senses by hand ({words}), and the tests do not allow for that choice."
        * bool(words)
    )
