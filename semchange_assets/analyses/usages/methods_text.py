"""The methods text's paragraph on usages."""

from semchange_assets.analyses.usages.settings import UsageSettings
from semchange_assets.analyses.usages.tables import UsageVectors
from semchange_assets.engine.scan import Scan


def describe(scan: Scan, usages: UsageSettings) -> str:
    encoders = scan(UsageVectors).select("encoder").head(1).collect()["encoder"]
    encoder = "".join(f" ({each})" for each in encoders)
    model = usages.model.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return (
        f"Up to {usages.per_bin} uses of each chosen word were sampled from each bin, evenly over authors, "
        f"and embedded by {model}{encoder}. Change is the average "
        "pairwise cosine distance across a cut between bins (Giulianelli et al. 2020). Its excess over the "
        f"distances within the two sides was tested by {usages.permutations:,} permutations of the dates "
        "among authors, also within genre where the data allowed, with the Benjamini-Hochberg adjustment. "
        f"A change also had to exceed the upper quartile of {usages.controls} random common words. "
        f"The uses were clustered by k-means, at the best silhouette up to {usages.max_senses} clusters."
    )
