"""Which words changed most, across the vocabulary."""
