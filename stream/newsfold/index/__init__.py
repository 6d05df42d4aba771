"""What the engine remembers, and how it is laid out in a store."""
