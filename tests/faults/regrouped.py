"""Works out, from the published records alone, which cluster and story each article should now be in."""

from collections import defaultdict


def sequence(each):
    return each["filing"]["sequence"]


def regrouped(articles, corrected, withdrawn):
    """The articles with today's `cluster_id` and `story_id`. `withdrawn` has the withdrawal of each event id.

    One that was released since has `is_released`, and the versions that it had revised have `is_left_behind`.
    """
    now, stories = {}, defaultdict(list)

    def transfer(members, story_id):
        for each in list(members):
            stories[each["story_id"]].remove(each)
            stories[story_id].append(each)
            each["story_id"] = story_id

    def with_its_page(correction):
        """The members of the article's cluster, and of those that other versions of its kept article lead."""
        article = now[correction["id"]]
        kept, story = now[article["cluster_id"]], stories[article["story_id"]]
        clusters = {e["cluster_id"] for e in story if e["url"] == kept["url"] and e["cluster_id"] == e["event_id"]}
        if kept["event_id"] in withdrawn and sequence(withdrawn[kept["event_id"]]) < sequence(correction):
            clusters = set()
        return [each for each in story if each["cluster_id"] in clusters | {kept["event_id"]}]

    for each in sorted([*articles, *(each for each in corrected if each["outcome"] == "done")], key=sequence):
        match each.get("action"):
            case None:
                now[each["event_id"]] = article = dict(each)
                stories[article["story_id"]].append(article)
                for story_id in each["filing"].get("merged", ()):
                    transfer(stories[story_id], article["story_id"])
            case "merge":
                transfer(stories[each["story_id"]], each["into"])
            case "move":
                transfer(with_its_page(each), each["into"])
            case "fold":
                members, host = with_its_page(each), now[each["into"]]
                transfer(members, host["story_id"])
                for member in members:
                    member["cluster_id"] = host["event_id"]
            case "release":
                same = [
                    e for e in now.values() if now[each["into"]]["released_from"] in (e["event_id"], e["released_from"])
                ]
                for earlier in same[:-1]:
                    earlier["is_released"] = True
                    while earlier := now.get(earlier["revision_of"]):
                        earlier["is_left_behind"] = True
    return list(now.values())
