"""Regression on time, and the comparison of models."""
