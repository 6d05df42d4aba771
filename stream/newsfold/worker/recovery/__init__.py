"""The parts of a rebuild."""
