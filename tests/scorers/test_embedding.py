"""With the real default model, which the first run downloads."""

from pathlib import Path

import numpy as np
import pytest

import newsfold
from dev.articles import copy_of
from newsfold.errors import NewsfoldError
from newsfold.scorers import embedding
from newsfold.scorers.words.encoders import Encoder, load_encoder
from newsfold.settings import Settings
from tests.scorers.reports import BAKERY, CRASH, REWRITE, score

pytestmark = pytest.mark.extras

EMBEDDING = Settings(scorer="embedding")


@pytest.fixture
def folder(tmp_path):
    """The default model as a folder of the user's own."""
    from huggingface_hub import hf_hub_download

    load_encoder(EMBEDDING.model)
    source = Path(hf_hub_download(EMBEDDING.model, "config.json")).parent
    for path in source.iterdir():
        (tmp_path / path.name).symlink_to(path.resolve())
    return tmp_path


def test_embeddings_are_those_that_released_indexes_hold():
    texts = [
        "A lorry overturned on the coastal motorway and blocked two lanes.",
        "해안 고속도로에서 화물차가 넘어져 두 개 차로가 막혔다.",
        "央行宣布维持基准利率不变。",
        "The bakery won a prize for its rye bread. " * 40,
    ]
    vectors = load_encoder(EMBEDDING.model).encode(texts)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors[0, :4] == pytest.approx([0.024, -0.0783, 0.0477, -0.0054], abs=0.001)
    assert vectors @ vectors[0] == pytest.approx([1, 0.5588, -0.0677, -0.0366], abs=0.002)


def test_bodies_count_only_where_the_title_nouns_agree():
    retitled = REWRITE | {"title": BAKERY["title"]}
    apart = score(CRASH, retitled, scorer="embedding")
    assert (apart.title, apart.match, apart.story) == (0, 0, 0)
    assert score(CRASH, retitled, scorer="embedding", title_threshold=0).match == apart.body > 0.8


def test_one_title_over_another_story_is_no_duplicate():
    assert newsfold.dedupe([CRASH, BAKERY | {"title": CRASH["title"]}], EMBEDDING)[1].verdict == "unique"


def test_an_article_is_compared_with_the_center(monkeypatch):
    def encode(bodies):
        return np.array([[np.cos(angle), np.sin(angle)] for angle in np.radians([int(body) for body in bodies])])

    monkeypatch.setattr(embedding, "load_encoder", lambda _: Encoder("angles", encode))
    articles = [{"id": str(angle), "title": CRASH["title"], "body": str(angle)} for angle in (0, 25, 30, 55, 88)]
    *_, near_center, beyond = newsfold.dedupe(articles, EMBEDDING)
    assert near_center.duplicate_of == "0"
    assert near_center.scores.match == pytest.approx(np.cos(np.radians(55 - 25)), abs=0.002)
    assert beyond.verdict == "related"


def test_each_article_is_embedded_at_most_once(monkeypatch):
    real, embedded = load_encoder(EMBEDDING.model), []

    def encode(bodies):
        embedded.extend(bodies)
        return real.encode(bodies)

    monkeypatch.setattr(embedding, "load_encoder", lambda _: real._replace(encode=encode))
    articles = [CRASH, REWRITE, copy_of(CRASH), REWRITE | {"id": "cut", "body": REWRITE["body"][:-14]}]
    events = newsfold.dedupe(articles, Settings(scorer="embedding", batch_size=1))
    assert [event.duplicate_of for event in events] == [None, "crash", "crash", "crash"]
    assert len(embedded) == len(set(embedded)) == 3


def test_a_folder_of_the_same_model_fits_the_same_index(folder):
    assert load_encoder.__wrapped__(str(folder)).digest == load_encoder(EMBEDDING.model).digest


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(NewsfoldError, match="cannot load the model"):
        load_encoder(str(tmp_path))
