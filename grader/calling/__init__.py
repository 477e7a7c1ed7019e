"""Calling an answer and turning what happens into plain values. Needs only numpy."""
