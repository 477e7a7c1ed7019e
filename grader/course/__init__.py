"""A course on disk: its settings, its secret and its assignments."""

from .course import Course, read_toml, replacing, stored_json, write_atomically

__all__ = ["Course", "read_toml", "replacing", "stored_json", "write_atomically"]
