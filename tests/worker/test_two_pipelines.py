"""A trial pipeline beside the real one."""

import json

from dev.articles import abridged, make_articles
from dev.waiting import wait_until
from tests.faults.promise import wait_for_log
from tests.worker.topics import delete_topic


def test_another_pipelines_topic_is_refused(make_pipeline):
    real, trial = make_pipeline(partitions=1), make_pipeline(partitions=1)
    flags = ["worker", "--raw-topic", real.topics.raw, "--unique-topic", real.topics.unique]
    worker = real.start_worker()
    real.produce(make_articles(1))
    real.wait_until_done()
    worker.stop()

    refused = trial.run(*flags, timeout=30)
    assert refused.returncode == 1
    assert f"the pipeline {real.name} writes to the topic {real.topics.unique}" in refused.stderr
    assert f"--unique-topic {trial.topics.unique}" in refused.stderr

    delete_topic(real, real.settings.checkpoints)  # a pipeline of the first release has none
    assert "another pipeline has written" in trial.run(*flags, timeout=30).stderr
    assert len(real.events()) == 1


def test_diff_lists_where_verdicts_differ(make_pipeline):
    real, trial = make_pipeline(partitions=1), make_pipeline(partitions=1)
    first, other = make_articles(2)
    real.produce([first, other, elsewhere := abridged(first) | {"region": "south"}])
    real.start_worker()
    wait_for_log(trial.start_worker("--raw-topic", real.topics.raw, "--key", "region"), "reading")
    real.wait_until_done()
    wait_until(lambda: len(trial.events()) == 3, "the trial's verdicts")

    done = real.run("diff", trial.name, "--json")
    change = json.loads(done.stdout)
    assert (change["id"], change["ours"]["duplicate_of"]) == (elsewhere["id"], first["id"])
    assert change["theirs"]["verdict"] == "unique"
    assert "differ on 1 of the 3 articles" in done.stderr
    assert f"{trial.name}: unique (new)" in real.run("diff", trial.name).stdout
    assert "there is no pipeline" in real.run("diff", f"{trial.name}x").stderr
