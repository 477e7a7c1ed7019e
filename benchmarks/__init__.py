"""Measurements of speed, memory and reliability. docs/benchmarks.md has the results."""
