"""Finding each student's work in files, folders and the downloads of LMSs, and taking it in."""

from .arrivals import Arrival, Expected, FoundWork
from .gathering import gather

__all__ = ["Arrival", "Expected", "FoundWork", "gather"]
