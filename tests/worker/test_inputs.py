"""Several input topics feed one index."""

import json
import time
from dataclasses import replace

import pytest

from dev.articles import abridged, make_articles
from newsfold.errors import NewsfoldError
from newsfold.kafka.inputs import input_names
from newsfold.settings import Settings
from newsfold.settings.load import load_settings
from tests.faults.promise import wait_for_log, wait_for_members
from tests.worker.topics import create_topic, delete_topic, wait_for_events

COMPACTED = {"cleanup.policy": "compact"}


def test_one_topic_or_several_may_be_given_in_any_way(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Settings(raw_topic="x").topics.raw == "x"
    for saved, named in [('"x"', ("x",)), ('["x", "y"]', ("x", "y"))]:
        (tmp_path / "newsfold.toml").write_text(f"raw_topic = {saved}")
        assert load_settings().named_inputs == named
    for value, named in [("a", ("a",)), ("a, b", ("a", "b")), ('["a", "^b{1,2}"]', ("a",)), ("2027", ("2027",))]:
        monkeypatch.setenv("NEWSFOLD_RAW_TOPIC", value)
        assert load_settings().named_inputs == named
    for wrong in ("^(", "crawl.*", "news.unique"):
        with pytest.raises(NewsfoldError):
            Settings(raw_topic=wrong)


def test_a_pattern_matches_no_output():
    settings = Settings(raw_topic="^.*", unique_topic="clean")
    topics = [*settings.outputs, "__consumer_offsets", "trial.checkpoints", "news.raw", "crawl"]
    assert list(filter(settings.is_input, topics)) == ["news.raw", "crawl"]


def test_a_trial_with_the_same_pattern_does_not_read_the_real_pipelines_outputs(pipeline):
    trial = replace(pipeline.settings, name="trial", raw_topic=rf"^{pipeline.name}\.")
    assert set(input_names(pipeline.admin, trial)) == {pipeline.topics.raw, "trial.raw"}


def test_topics_by_name_and_by_pattern_come_and_go(pipeline):
    raw, wire = pipeline.topics.raw, create_topic(pipeline, f"{pipeline.name}-wire", 2)
    compacted = create_topic(pipeline, f"{pipeline.name}.compacted", config=COMPACTED)
    flags = ["--raw-topic", raw, "--raw-topic", wire, "--raw-topic", rf"^{pipeline.name}\."]
    first, second = make_articles(2)
    pipeline.produce([abridged(first)], timestamp=time.time() - 1000)
    pipeline.produce([first, b"not json"], topic=wire, timestamp=time.time() - 2000)
    lags = json.loads(pipeline.run("status", "--json", *flags).stdout)["lag"]["topics"]
    assert {lag["topic"]: lag["messages"] for lag in lags} == {raw: 1, wire: 2, compacted: 0}

    worker = pipeline.start_worker(*flags)
    kept = {event["origin"]["topic"]: event["verdict"] for event in wait_for_events(pipeline, 2)}
    assert kept == {wire: "unique", raw: "duplicate"}
    assert f"{compacted} is compacted" in worker.output

    later = create_topic(pipeline, f"{pipeline.name}.later")
    pipeline.produce([second], topic=later)
    wait_for_events(pipeline, 3)
    delete_topic(pipeline, later)
    pipeline.produce([abridged(second)])
    assert [event["verdict"] for event in wait_for_events(pipeline, 4)].count("unique") == 2

    assert "1 sent again" in pipeline.run("dead-letters", "--resend", *flags).stderr
    assert [record.value for record in pipeline.read(wire)].count(b"not json") == 2
    assert "rebuilding" not in worker.output
    assert len(pipeline.events()) == 4
    for topic in (wire, compacted):
        delete_topic(pipeline, topic)


@pytest.mark.slow
def test_workers_with_one_name_and_different_topics_share_the_index(pipeline):
    wire = create_topic(pipeline, f"{pipeline.name}.wire")
    workers = [pipeline.start_worker(), pipeline.start_worker("--raw-topic", wire)]
    wait_for_members(pipeline, 2)
    articles = list(make_articles(4))
    pipeline.produce(articles[:2])
    pipeline.produce(articles[2:], topic=wire)
    wait_for_events(pipeline, 4)

    pipeline.delete_keys()
    pipeline.produce(map(abridged, articles[:2]), topic=wire)
    pipeline.produce(map(abridged, articles[2:]))
    assert [event["verdict"] for event in wait_for_events(pipeline, 8)].count("unique") == 4
    assert sum(worker.output.count("rebuilding") for worker in workers) == 1
    delete_topic(pipeline, wire)


def test_a_compacted_input_is_refused_unless_it_keeps_a_day_whole(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    create_topic(pipeline, pipeline.topics.raw, config=COMPACTED)
    refused = pipeline.run("worker", "--partitions", "1")
    assert refused.returncode == 1
    assert "min.compaction.lag.ms=86400000" in refused.stderr

    slow = create_topic(pipeline, f"{pipeline.name}.slow", config=COMPACTED | {"min.compaction.lag.ms": "86400000"})
    wait_for_log(pipeline.start_worker("--raw-topic", slow), f"reading {slow}")
    delete_topic(pipeline, slow)
