"""Enters an answered correction into a draft."""

from newsfold.corrections import Corrected
from newsfold.index.draft import Draft


def enter_correction(draft: Draft, corrected: Corrected) -> None:
    """A release and a withdrawal change the index through their own events."""
    head = draft.view.head
    head.sequence = max(head.sequence, corrected.filing.sequence + 1)
    head.generations[draft.generation] = head.sequence - 1
    draft.view.corrections.put(bytes.fromhex(corrected.event_id), corrected, draft.generation)
