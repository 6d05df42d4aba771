"""The public name of the Faust agent, as docs/faust.md gives it."""

from newsfold.worker.faust_agent import mount

__all__ = ["mount"]
