"""The stages as Dagster assets, checks, jobs and automation."""
