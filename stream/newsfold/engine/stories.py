"""Sets an article against whole stories: which one it fits, and which ones it shows to be one. It changes nothing."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from newsfold.index.entry import Entry
from newsfold.index.groups import Groups
from newsfold.match.decide import Candidate, Decision
from newsfold.match.scorer import Policy
from newsfold.match.stories import Story
from newsfold.match.themes import Theme, added, fit, oneness


class Placement(NamedTuple):
    story_id: bytes
    merged: list[bytes]
    """The stories that this one takes in."""


class StoryJudge:
    """The view must have read the candidates' stories."""

    def __init__(self, groups: Groups, policy: Policy) -> None:
        self._groups, self._policy = groups, policy

    def fit(self, entry: Entry, close: Sequence[Candidate], candidate: Candidate) -> float:
        """How well the entry fits the candidate's story. Where that cannot be told, the link's own score counts."""
        link = candidate.score.story
        if link >= 1:  # a label or a language model says so
            return inf
        if not self._policy.fit:
            return link
        story = self._story(candidate)
        whole = self._groups.theme_of(story, candidate.kept_ref)
        on_story = (x for x in close if x.story_id == candidate.story_id and x.score.story >= self._policy.related)
        linked = len({each.kept_ref for each in on_story})
        return fit(self._theme(entry), whole, link, clusters=story.cluster_count, linked=linked) if whole else link

    def place(self, entry: Entry, decision: Decision, close: Sequence[Candidate]) -> Placement:
        """An article that is close to two stories may show that they are one. The one that began first remains.

        The two must be alike without that article, or else a round-up of the day's news would merge all that it names.
        """
        chosen, groups, policy = decision.candidate, self._groups, self._policy
        assert chosen
        others = [each for each in close if each.story_id != chosen.story_id and each.score.story >= policy.related]
        if not others or policy.merge == inf:
            return Placement(chosen.story_id, [])

        own, scale = self._story(chosen), self._theme(entry).scale
        whole, apart = groups.theme_of(own, chosen.kept_ref), set(own.apart)
        united = {chosen.story_id: own}
        for candidate in sorted(others, key=lambda each: each.score.story, reverse=True):
            story = self._story(candidate)
            if candidate.story_id in united or not apart.isdisjoint(story.apart):
                continue
            other = groups.theme_of(story, candidate.kept_ref)
            pause = abs(own.last_seen - story.last_seen)
            if oneness(whole, other, candidate.score.story, scale=scale, seconds_apart=pause) >= policy.merge:
                united[candidate.story_id], whole = story, added(whole, other)
                apart.update(story.apart)
        first, *later = sorted(united, key=lambda id: (united[id].began, united[id].first_seen))
        return Placement(first, later)

    def _story(self, candidate: Candidate) -> Story:
        story = self._groups.view.story(candidate.story_id, candidate.kept_ref)
        assert story  # its kept article is in the index
        return story

    def _theme(self, entry: Entry) -> Theme:
        return self._groups.themes.of(entry.fingerprint.packed) if entry.fingerprint else Theme({})
