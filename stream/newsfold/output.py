"""Which results a user wants, and the columns that they have in a file or a frame."""

from collections.abc import Container, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any

from newsfold.events import Event, Pick, Result, StoryState, Withdrawal
from newsfold.settings.judging import Only

COLUMNS: dict[str, type] = {
    "id": str,
    "verdict": str,
    "reason": str,
    "duplicate_of": str,
    "related_to": str,
    "match_title": str,
    "score": float,
    "cluster_id": str,
    "center_id": str,
    "story_id": str,
    "event_id": str,
    "compared": str,
    "compared_title": str,
    "rule": str,
    "adds": tuple,
    "revision_of": str,
    "flaw": str,
}
"""Ours, each with its type. A tuple is of strings."""

_PICK_FIELDS: dict[str, type] = dict.fromkeys(Pick.__struct_fields__, str) | {"published_at": datetime}
_PICKS = ("best", "latest", "first")
STORY_COLUMNS: dict[str, type] = {
    "story_id": str,
    **dict.fromkeys(("article_count", "cluster_count", "source_count"), int),
    **{f"{pick}_{name}": kind for pick in _PICKS for name, kind in _PICK_FIELDS.items()},
    "first_seen": datetime,
    "last_seen": datetime,
    "key": str,
    "version": int,
    "sources": tuple,
    "merged_into": str,
}


class Selection:
    """The results that `only` asks for. It knows the `current` ones once it has noted all, in any order."""

    def __init__(self, only: Only | None) -> None:
        self._only = only
        self._delivered: set[str] = set()
        self._ended: set[str] = set()
        self._taken_over: set[str] = set()
        self._withdrawals: dict[str, Withdrawal] = {}
        """By the event id of each version that they took."""

    def note(self, result: Result) -> bool:
        """False if it is already sure that the result is not wanted."""
        is_kept = result.verdict in ("unique", "related")
        if self._only != "current":
            return is_kept if self._only == "kept" else self._only in (None, result.verdict)
        if isinstance(result, Withdrawal):
            self._ended.update(result.event_ids)
            self._withdrawals |= dict.fromkeys(result.event_ids, result) if result.replacement else {}
            return False
        if is_kept:
            self._delivered.add(result.event_id)
        if result.revision_of:
            self._ended.add(result.revision_of)
        if result.takes_over:
            self._taken_over.add(result.takes_over)
        return True

    def __contains__(self, event_id: object) -> bool:
        """Ask this only at the end, of a result that `note` did not rule out."""
        return self._only != "current" or event_id in self._current

    @cached_property
    def _current(self) -> set[str]:
        """The delivered articles and their replacements, and the replacements of those, unless they have ended."""
        given, last = set(self._delivered), self._delivered
        while last:
            withdrawals = filter(None, map(self._withdrawals.get, last))
            copies = (each.replacement for each in withdrawals if each.event_id not in self._taken_over)
            last = {copy.event_id for copy in copies if copy} - given
            given |= last
        return given - self._ended


def cells_of(result: Result) -> dict[str, Any]:
    """A value for each of `COLUMNS`."""
    cells = {name: getattr(result, name, None) for name in COLUMNS}
    if isinstance(result, Event):
        cells["match_title"] = result.match and result.match.title
        cells["score"] = result.scores and result.scores.match
        cells["compared"] = result.compared and result.compared.id
        cells["compared_title"] = result.compared and result.compared.title
    cells["adds"] = tuple(cells["adds"] or ())
    return cells


def column_names(ours: Iterable[str], theirs: Container[Any], *, ids_differ: bool) -> dict[str, str]:
    """A name that the user has taken stays theirs. Their `id` needs no second column if it is the one we use."""
    names = {}
    for name in ours:
        if name != "id" or ids_differ:
            names[name] = name
            while names[name] in theirs:
                names[name] = f"newsfold_{names[name]}"
    return names


def biggest_first(stories: Iterable[StoryState]) -> list[StoryState]:
    """A story whose articles were all withdrawn is left out. Merged stories come last."""
    shown = (story for story in stories if story.best or story.merged_into)
    return sorted(shown, key=lambda story: (-story.source_count, -story.article_count, story.first_seen))


def story_cells(story: StoryState) -> dict[str, Any]:
    """A value for each of `STORY_COLUMNS`."""
    picks = {
        f"{pick}_{name}": getattr(getattr(story, pick), name, None)
        for pick in _PICKS
        for name in Pick.__struct_fields__
    }
    cells = picks | {"sources": tuple(story.sources)}
    return {name: cells[name] if name in cells else getattr(story, name) for name in STORY_COLUMNS}
