"""Blackboard: its download of submissions, and its Grade Center."""
