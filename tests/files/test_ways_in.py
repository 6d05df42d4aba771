import json

import newsfold
from benchmarks.formats import FRAMES, dedupe_file, records_of, save_files
from dev.articles import abridged, copy_of, make_articles
from newsfold.intake.reader import ArticleReader

COLUMNS = ("id", "verdict", "reason", "duplicate_of", "related_to")


def test_each_file_and_frame_gives_the_same_verdicts(tmp_path):
    originals = [each for language in ("ko", "zh", "en") for each in make_articles(3, language=language)]
    revised = originals[0] | {"body": "다친 사람은 모두 47명으로 늘었다.\n" + originals[0]["body"]}
    records = [*originals, *map(copy_of, originals[::2]), *map(abridged, originals[1::2]), originals[3], revised]
    events = newsfold.dedupe(records)
    expected = [[getattr(event, name) for name in COLUMNS] for event in events]
    assert {event.verdict for event in events} == {"unique", "related", "duplicate"}

    articles = list(map(ArticleReader(newsfold.Settings()).read, records))
    found = {}
    for name, path in save_files(articles, tmp_path).items():
        dedupe_file(path, tmp_path / "out.jsonl")
        found[name] = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    found = {way: [[row[name] for name in COLUMNS] for row in rows] for way, rows in found.items()}
    for way, make in FRAMES.items():
        frame = newsfold.dedupe(make(records_of(articles)))
        found[way] = [list(row) for row in zip(*(frame[name] for name in COLUMNS), strict=True)]
    assert found == dict.fromkeys(found, expected)
