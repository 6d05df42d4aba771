"""Scorers, the decision, clusters and centers. Pure: no client and no clock."""
