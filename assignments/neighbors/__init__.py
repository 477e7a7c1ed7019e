"""Nearest neighbours: distances, class means, and votes and averages among nearby rows."""
