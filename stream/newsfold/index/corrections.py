"""What the index remembers of a correction, so that its replay publishes the same again."""

from newsfold.corrections import Corrected
from newsfold.events import ClusterState, StoryState
from newsfold.index.records import StoredCorrection
from newsfold.index.view import View
from newsfold.match.refs import Ref

Versions = dict[Ref | bytes, int]
"""Of clusters by their refs, and of stories by their ids."""


def changed_versions(view: View) -> Versions:
    """Of all that a draft has changed so far."""
    versions: Versions = {ref: cluster.version for ref, cluster in view.clusters.changed().items()}
    return versions | {story_id: story.version for story_id, story in view.stories.changed().items()}


def remember(view: View, corrected: Corrected, before: Versions, generation: int) -> None:
    """`before` is what `changed_versions` gave before the correction was carried out."""
    changed = [key for key, version in changed_versions(view).items() if before.get(key) != version]
    stories = [key for key in changed if isinstance(key, bytes)]
    stored = StoredCorrection(corrected, [key for key in changed if not isinstance(key, bytes)], stories)
    view.corrections.put(bytes.fromhex(corrected.event_id), stored, generation)
    view.head.generations[generation] = view.head.sequence - 1


def states_changed_by(view: View, event_ids: list[bytes]) -> tuple[list[ClusterState], list[StoryState]]:
    """The clusters and stories that these corrections changed, as they now stand."""
    view.read(corrections=event_ids)
    stored = list(filter(None, map(view.corrections.get, event_ids)))
    refs = dict.fromkeys(ref for each in stored for ref in each.clusters)
    story_ids = dict.fromkeys(story_id for each in stored for story_id in each.stories)
    view.read(clusters=refs, stories=story_ids)
    return (
        [cluster.state() for cluster in map(view.cluster, refs) if cluster],
        [story.state(id, view.sources) for id in story_ids if (story := view.stories[id])],
    )
