"""Simulated PyTorch memory snapshots, for the examples, the tests and the benchmark."""
