"""MinHash, candidates, the scorer protocol, the decision and clusters. Pure: no client and no clock."""
