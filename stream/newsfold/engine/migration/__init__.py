"""All that knows about index format 1: its conversion, its fingerprints, and the texts that it knew."""
