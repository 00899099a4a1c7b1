"""The stages of sense tracking."""
