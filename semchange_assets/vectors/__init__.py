"""Word vectors: training, benchmarks and polarity."""
