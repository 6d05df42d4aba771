"""`newsfold evaluate` and `newsfold train`, on a small stream whose right figures can be counted by eye."""

import json
import subprocess

import pytest

from dev.articles import abridged, make_articles
from dev.pipeline import NEWSFOLD
from newsfold.errors import NewsfoldError
from newsfold.library import dedupe
from newsfold.settings import Settings
from tests.scorers.learned.reports import CHINESE, KOREAN

ARTICLES = {
    "first": KOREAN.whole(),
    "rewrite": KOREAN.rewrite,
    "toll": KOREAN.edited(KOREAN.edits["a figure in the title"]),
    "other": KOREAN.other,
    "leak": CHINESE.whole(),
    "trimmed": {"title": CHINESE.title, "body": CHINESE.body[:-10]},
    "stranger": CHINESE.other,
}
LABELS = [
    {"id": "rewrite", "label": "duplicate", "earlier": {"first": "S"}},
    {"id": "toll", "label": "related", "earlier": {"first": "R"}},
    {"id": "other", "label": "new", "earlier": {"first": "D"}},
    {"id": "trimmed", "label": "new", "earlier": {"leak": "D"}},  # these two are wrong on purpose
    {"id": "stranger", "label": "duplicate", "earlier": {"other": "S?"}},
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def newsfold(tmp_path):
    (tmp_path / "stream.jsonl").write_text(lines(article | {"id": id} for id, article in ARTICLES.items()))
    (tmp_path / "labels.jsonl").write_text(lines(LABELS))

    def run(command, *flags):
        arguments = [NEWSFOLD, command, "stream.jsonl", "labels.jsonl", *flags]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr
        return done

    return run


def test_evaluate_sets_scorers_side_by_side_with_the_worst_errors_and_a_plot(newsfold, tmp_path):
    done = newsfold("evaluate", "--beside", "cosine", "--beside", "title:levenshtein", "--plot", "curve.png")
    rows = {words[0]: words[1:] for words in map(str.split, done.stdout.splitlines()) if words}
    assert done.stdout.startswith("5 labelled articles: 2 new, 1 related, 2 duplicate")
    assert rows["learned"] == ["0.500", "0.500", "-", "0.500", "0.000", "1.000", "1.000", "0.500"]
    assert rows["cosine"][4] == rows["title:levenshtein"][4] == "1.000"  # both hide the changed toll
    assert (rows["lost"][1], rows["missed"][1], rows["repeats"][-1]) == ("trimmed", "stranger", "candidate)")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_counts_what_readers_miss_and_see_twice(newsfold, tmp_path):
    """The rewrite is sorted as news of its own and the changed toll as a repeat, so each is an error."""
    reports = {"first": "a", "rewrite": "b", "toll": "a", "leak": "c", "trimmed": "c", "stranger": "d"}
    (tmp_path / "labels.jsonl").write_text(lines({"id": id, "report": report} for id, report in reports.items()))
    done = newsfold("evaluate")
    rows = {words[0]: words[1:] for words in map(str.split, done.stdout.splitlines()) if words}
    assert done.stdout.startswith("6 articles sorted into reports")
    assert rows["learned"][:3] == ["0.250", "0.000", "0.500"]
    assert (rows["1"][0], rows["as"][0]) == ("rewrite", "first")
    assert "--plot needs labels with a `label`" in newsfold("evaluate", "--plot", "curve.png").stderr


def test_evaluate_warns_of_a_key_that_no_article_has(newsfold):
    assert "no article has the --key field 'desk'" in newsfold("evaluate", "--key", "desk").stderr


def test_labels_saved_on_windows_give_the_same_figures(newsfold, tmp_path):
    plain = newsfold("evaluate").stdout
    (tmp_path / "labels.jsonl").write_text(lines(LABELS) + "\n", "utf-8-sig", newline="\r\n")
    assert newsfold("evaluate").stdout == plain != ""


@pytest.mark.parametrize(
    ("label", "said"),
    [
        ({"id": "nobody", "label": "new"}, "no articles in the stream have the id 'nobody'"),
        ({"id": "first", "label": "repeat"}, "label"),
        ({"id": "first", "label": "duplicate", "earlier": {"toll": "C"}}, "does not come before 'first'"),
    ],
)
def test_a_wrong_label_is_refused_with_its_line(newsfold, tmp_path, label, said):
    (tmp_path / "labels.jsonl").write_text(lines([LABELS[0], label]))
    done = newsfold("evaluate")
    assert done.returncode == 1
    assert "labels.jsonl, line 2" in done.stderr and said in done.stderr


def test_train_learns_a_desks_own_line(newsfold, tmp_path):
    """This desk wants an article retold in another order delivered, which by default is a duplicate."""
    originals = list(make_articles(200, sentences=8))
    pairs = [
        (each, abridged(each) | {"body": " ".join(reversed(abridged(each)["body"].split()))}) for each in originals
    ]
    copies = [each | {"id": f"{each['id']}-copy", "body": each["body"][:-3]} for each in originals[:150]]
    (tmp_path / "stream.jsonl").write_text(lines([*(each for pair in pairs[:150] for each in pair), *copies]))
    labels = [{"id": new["id"], "label": "related", "earlier": {old["id"]: "R"}} for old, new in pairs[:150]]
    labels += [{"id": each["id"], "label": "duplicate", "earlier": {each["id"][:-5]: "C"}} for each in copies]
    (tmp_path / "labels.jsonl").write_text(lines(labels))
    assert newsfold("train", "-o", "desk.json").returncode == 0

    def retold(**settings):
        events = dedupe([each for pair in pairs[150:] for each in pair], Settings(**settings))
        return {event.verdict for event in events[1::2]}

    assert retold() == {"duplicate"}
    assert retold(weights=str(tmp_path / "desk.json")) == {"related"}


def test_train_refuses_labels_with_no_pair_and_its_own_input(newsfold, tmp_path):
    assert "is an input" in newsfold("train", "-o", "labels.jsonl").stderr
    assert "folder is missing" in newsfold("train", "-o", "gone/weights.json").stderr
    (tmp_path / "labels.jsonl").write_text(lines([{"id": "other", "label": "new"}]))
    assert "at least one pair" in newsfold("train").stderr
    assert not (tmp_path / "weights.json").exists()


@pytest.mark.parametrize("content", ["", "{}", '{"format": 2}'])
def test_a_file_that_holds_no_weights_is_refused(tmp_path, content):
    (tmp_path / "weights.json").write_text(content)
    with pytest.raises(NewsfoldError, match="holds no weights"):
        dedupe([KOREAN.whole()], Settings(weights=str(tmp_path / "weights.json")))


def test_evaluate_counts_each_rules_right_and_wrong_calls(newsfold):
    rows = {words[0]: words[1:] for words in map(str.split, newsfold("evaluate").stdout.splitlines()) if words}
    assert (rows["rule"], rows["changed_figure"], rows["plain_copy"]) == (["right", "wrong"], ["1", "0"], ["0", "1"])


@pytest.mark.parametrize(
    ("id", "earlier", "letter", "verdict"),
    [("rewrite", "first", "R", "related"), ("trimmed", "leak", "D", "unique"), ("toll", "first", "C", "duplicate")],
    ids=["against the model", "against a rule that drops", "against a rule that keeps"],
)
def test_train_learns_from_one_correction(newsfold, tmp_path, id, earlier, letter, verdict):
    def verdicts(**settings):
        events = dedupe(ARTICLES.values(), Settings(**settings))
        return {name: event.verdict for name, event in zip(ARTICLES, events, strict=True)}

    label = {"id": id, "label": verdict.replace("unique", "new"), "earlier": {earlier: letter}}
    (tmp_path / "labels.jsonl").write_text(lines([label]))
    assert newsfold("train").returncode == 0
    assert verdicts()[id] != verdict
    assert verdicts(weights=str(tmp_path / "weights.json")) == verdicts() | {id: verdict}


def test_a_correction_carries_over_to_the_next_such_article(newsfold, tmp_path):
    (tmp_path / "labels.jsonl").write_text(lines([{"id": "rewrite", "label": "related", "earlier": {"first": "R"}}]))
    newsfold("train")
    like = KOREAN.rewrite | {"body": KOREAN.rewrite["body"].replace("당시 ", "그때 ")}
    assert dedupe([KOREAN.whole(), like], Settings(weights=str(tmp_path / "weights.json")))[-1].verdict == "related"


def test_a_few_corrections_fix_their_own_pairs_and_leave_the_rest(newsfold, tmp_path):
    originals = list(make_articles(150, sentences=8))
    stream = [*originals, *map(abridged, originals), *(each | {"id": id} for id, each in ARTICLES.items())]
    (tmp_path / "stream.jsonl").write_text(lines(stream))
    labels = [
        {"id": "rewrite", "label": "related", "earlier": {"first": "R"}},
        {"id": "toll", "label": "duplicate", "earlier": {"first": "C"}},
        {"id": stream[150]["id"], "label": "related", "earlier": {stream[0]["id"]: "R"}},
    ]
    (tmp_path / "labels.jsonl").write_text(lines(labels))
    assert newsfold("train").returncode == 0
    before, after = dedupe(stream), dedupe(stream, Settings(weights=str(tmp_path / "weights.json")))
    moved = {
        new.id: (new.verdict, new.rule) for old, new in zip(before, after, strict=True) if old.verdict != new.verdict
    }
    assert moved == {label["id"]: (label["label"], "your_label") for label in labels}
