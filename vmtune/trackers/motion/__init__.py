"""Motion models: what the filter's four values are, and how noisy. Each has the same functions."""
