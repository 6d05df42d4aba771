"""The steps of a batch, a finite run of batches, and restoring an index from events."""
