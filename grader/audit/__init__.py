"""Proving that a course's cases, limits and questions are sound."""
