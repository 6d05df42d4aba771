import os

FIELDS = ("id", "title", "body", "url", "source", "published_at", "extra")


def test_a_worker_reads_what_dedupe_would(newsfold, pipeline, tmp_path):
    table = "1\t<b>가람시</b> 다리 보수\t다리를 닫는다 &amp;amp; 고친다.\t요약\t01/02/2024 09:00\n"
    table += "2\t\t\t\t\n3\t누리항\t배가 뜬다.\t\tA13면\n"
    (tmp_path / "a.txt").write_bytes(table.encode("cp949"))
    options = ["a.txt", "--columns", "id,title,words,body,date", "--field", "body=words"]
    options += ["--timezone", "Europe/Paris", "--date-order", "dmy"]
    sent = newsfold("send", *options, env=pipeline.env)
    assert sent.status == 3
    assert "a.txt: line 2" in sent.said
    assert f"Sent 2 articles to {pipeline.topics.raw}" in sent.said
    pipeline.start_worker()
    pipeline.wait_until_done()
    published = sorted(pipeline.events(pipeline.topics.unique), key=lambda event: event["id"])
    judged = newsfold("dedupe", *options).events
    assert judged[0]["published_at"] == "2024-02-01T08:00:00Z"
    assert [[event[name] for name in FIELDS] for event in published] == [
        [event[name] for name in FIELDS] for event in judged
    ]


def test_a_row_just_under_the_limit_is_sent_and_one_over_it_is_reported(newsfold, make_pipeline, save):
    pipeline = make_pipeline(partitions=None)
    records = [{"body": os.urandom(size).hex()} for size in (1_040_000, 1_050_000, 10)]
    sent = newsfold("send", save("a.jsonl", records), env=pipeline.env)
    assert sent.status == 3
    assert "line 2: larger than the limit" in sent.said
    assert sorted(len(record.json()["body"]) for record in pipeline.read(pipeline.topics.raw)) == [20, 2_080_000]
