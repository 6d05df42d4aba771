"""A streaming news deduplicator."""
