"""The methods text's paragraph on senses."""

from semchange_assets.analyses.senses.settings import SenseSettings
from semchange_assets.analyses.senses.tables import SenseClusters, slice_years
from semchange_assets.engine.scan import Scan


def describe(scan: Scan, senses: SenseSettings) -> str:
    years = slice_years(scan(SenseClusters)) or senses.slice
    by_vectors = (
        f", or where their terms' vectors had one of {senses.vector_similarity}"
        if senses.vector_similarity < 1
        else ""
    )
    widened = " A novel or lost sense was also tested with terms whose vectors lay near its own." * (
        senses.vector_similarity < 1
    )
    return (
        f"Senses were tracked after Tahmasebi & Risse (2017), in slices of {years or 'some'} years. Nouns "
        f"listed together at least "
        f"{senses.min_edge_count} time(s) in a slice formed a graph, which was clustered at a curvature of "
        f"{senses.curvature} (Dorow et al. 2005). "
        f"Clusters merged into units at an overlap of {senses.unit_similarity}, and units into paths where "
        f"their terms had a cosine of "
        f"{senses.path_similarity}{by_vectors}. An event was confirmed by a one-sided Fisher test on the "
        f"authors who list the word outside the "
        "event's slice, Bonferroni-Tarone-adjusted over the word's tests, if their share changed at least "
        "threefold and their odds fourfold, and the difference did not fail within "
        f"genre, within corpus or among equally prolific authors.{widened}"
    )
