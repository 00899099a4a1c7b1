"""Queries, matches and concordance lines."""
