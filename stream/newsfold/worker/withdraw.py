"""The names that the API imports."""

from newsfold.worker.editor import Unanswered, withdraw

__all__ = ["Unanswered", "withdraw"]
