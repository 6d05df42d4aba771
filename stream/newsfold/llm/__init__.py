"""Asks a language model whether an article repeats earlier ones. It knows nothing of the engine or the index."""
