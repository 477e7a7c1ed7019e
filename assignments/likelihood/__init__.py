"""Likelihoods, and why the most likely weights are those of least squares."""
