"""Stages, `plan`, the store and the workers. It knows no analysis."""
