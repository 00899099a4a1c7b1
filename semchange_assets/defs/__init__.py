"""The stages as Dagster assets, checks, jobs and automation."""

import warnings

from dagster import BetaWarning, PreviewWarning

# Checks per partition are a preview, which is why Dagster's version is pinned.
warnings.filterwarnings("ignore", category=PreviewWarning)
warnings.filterwarnings("ignore", category=BetaWarning)
