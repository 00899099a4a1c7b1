"""Which words changed: a ranking of the whole vocabulary, tested against shuffled dates."""
