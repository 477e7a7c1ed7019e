"""Finding each student's work in files, folders and the downloads of LMSs."""

from .attempts import Attempt, Gathered, Source
from .gathering import gather

__all__ = ["Attempt", "Gathered", "Source", "gather"]
