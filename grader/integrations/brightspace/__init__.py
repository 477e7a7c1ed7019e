"""Brightspace: its download of submissions, and its export of grades."""
