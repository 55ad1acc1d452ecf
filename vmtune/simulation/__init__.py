"""A simulated scene with known labels, for the demo, the tests and the benchmarks."""
