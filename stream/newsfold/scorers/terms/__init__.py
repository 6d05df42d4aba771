"""The fingerprint that the learned and the cosine scorer share, and what two of them have in common."""
