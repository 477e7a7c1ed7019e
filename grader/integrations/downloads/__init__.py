"""Finding each student's work in files, folders and the downloads of LMSs, and taking it in."""

from .arrivals import Arrival, Expected, Gathered
from .gathering import gather

__all__ = ["Arrival", "Expected", "Gathered", "gather"]
