"""Losses, their gradients, and descent where there is no closed form."""
