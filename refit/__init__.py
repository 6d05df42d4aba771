"""Reproduces the priors and the weights that ship with newsfold, and measures them on held-out articles."""
