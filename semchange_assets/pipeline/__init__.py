"""The stages of the lineage, what is stale, and how a step is built. Dagster is not imported here."""
