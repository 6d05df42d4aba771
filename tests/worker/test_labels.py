"""From a release, through `labels` and `train`, to weights that keep the article."""

import json

from dev.articles import abridged, copy_of, make_articles
from newsfold import Settings, dedupe


def retold(article):
    """A kind of article that the shipped weights drop, and that this editor wants."""
    lines = [line.split() for line in article["body"].split("\n")]
    body = "\n".join(" ".join([*reversed(words[:-1]), words[-1]]) for words in lines)
    return copy_of(article) | {"title": " ".join(reversed(article["title"].split()[1:])), "body": body}


def test_after_training_on_a_release_that_article_is_kept_and_other_copies_are_not(pipeline):
    wanted, copied, withdrawn, later, *others = make_articles(8)
    released = [retold(wanted), copy_of(copied), retold(withdrawn)]
    pipeline.produce([wanted, copied, withdrawn, *others, *released, *map(abridged, others)], partition=0)
    pipeline.start_worker()
    pipeline.wait_until_done()
    assert pipeline.run("release", *(article["id"] for article in released)).returncode == 0
    pipeline.produce([{"url": withdrawn["url"], "deleted": True}])
    pipeline.wait_until_done()

    said = pipeline.run("labels").stdout
    assert "labels for 1 correction." in said
    assert "Left out 2 corrections" in said
    stream = (pipeline.directory / "released-stream.jsonl").read_text(encoding="utf-8").splitlines()
    assert withdrawn["title"] not in [json.loads(line)["title"] for line in stream]
    assert pipeline.run(*said.split("Next: newsfold ")[1].split()).returncode == 0

    trained = Settings(weights=str(pipeline.directory / "weights.json"))
    assert dedupe([wanted, retold(wanted)])[1].verdict == "duplicate"
    assert dedupe([wanted, retold(wanted)], trained)[1].verdict == "related"
    assert dedupe([later, abridged(later)], trained)[1].verdict == "duplicate"
