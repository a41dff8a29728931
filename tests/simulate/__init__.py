"""Simulated PyTorch memory snapshots, whose answers are known, for the tests and the benchmark."""
