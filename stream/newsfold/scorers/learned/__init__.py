"""The default scorer: features of a pair, a small network, and a few rules."""
