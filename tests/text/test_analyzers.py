"""Okt, on a real JVM, and the users' word lists."""

import os
import subprocess

import pytest

import newsfold
from dev.pipeline import NEWSFOLD
from newsfold.errors import NewsfoldError
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.text.analyzers import make_analyzers
from newsfold.text.word_lists import read_list
from newsfold.text.words import Mecab
from tests.scorers.reports import BAKERY, CRASH, REWRITE

BOTH = pytest.mark.parametrize("analyzer", ["mecab", "okt"])


@pytest.fixture
def listing(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def words(text, language="ko", **settings):
    return dict(make_analyzers(Settings(scorer="tfidf", **settings))[language].words(text))


def test_okt_finds_nouns_names_numbers_and_predicates():
    found = words("부산에서 트럭이 12일 넘어졌다", analyzer="okt")
    assert found == {"부산": "name", "트럭": "noun", "12일": "number", "넘어졌다": "predicate"}


def test_okt_serves_the_default_scorer_too():
    events = newsfold.dedupe(
        [CRASH, BAKERY, CRASH | {"id": "cut", "body": CRASH["body"][:-20]}], Settings(analyzer="okt")
    )
    assert [event.duplicate_of for event in events] == [None, None, "crash"]


def test_okt_gets_through_text_with_no_spaces():
    assert "화물차" in words(REWRITE["body"].replace(" ", "") * 10, analyzer="okt")


def test_okt_without_java_says_so(tmp_path):
    # The JVM is looked for in fixed places too, so a broken one stands for none.
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libjvm.so").touch()
    command = [NEWSFOLD, "compare", "--analyzer", "okt", "가", "나"]
    done = subprocess.run(command, env=os.environ | {"JAVA_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.stderr.splitlines() == ["newsfold: --analyzer okt needs Java. Install a JRE, or set JAVA_HOME to one"]


@BOTH
def test_stop_words_are_left_out(analyzer, listing):
    assert set(words("기자 회견 취소", analyzer=analyzer, stop_words=listing("기자\n"))) == {"회견", "취소"}


@BOTH
def test_one_letter_words_are_kept_only_if_listed(analyzer, listing):
    text = "창고에 불이 나고 눈이 쌓여"
    assert {"불", "눈"}.isdisjoint(words(text, analyzer=analyzer))
    assert {"불", "눈"} & set(words(text, analyzer=analyzer, one_letter_words=listing("불"))) == {"불"}


@BOTH
def test_a_listed_name_stays_whole_and_the_longest_wins(analyzer, listing):
    names = listing("푸른바다\n푸른바다해운\n한빛 은행")
    found = words("푸른바다해운이 한빛 은행과 계약", analyzer=analyzer, unsplit_names=names)
    assert found == {"푸른바다해운": "name", "한빛 은행": "name", "계약": "noun"}


def test_a_listed_name_is_not_found_inside_another_word(listing):
    names = listing("화재\nNew York\nArm\n蓝海航运")
    assert "화재" not in words("문화재 복원", unsplit_names=names)
    assert set(words("army leaves NEW YORK", "en", unsplit_names=names)) == {"army", "leaves", "NEW YORK"}
    assert words("据悉蓝海航运公司停航", "zh", unsplit_names=names)["蓝海航运"] == "name"


def test_with_no_lists_the_default_scorer_gets_all_of_mecabs_words():
    assert make_analyzers(Settings())["ko"].words(CRASH["body"]) == Mecab().words(CRASH["body"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_a_list_reads_the_same_however_it_was_saved(listing, encoding):
    assert read_list(listing('# 메모\r\n 불 \r\n\r\n비, "눈"\r\nKTX', encoding)) == {"불", "비", "눈", "ktx"}


def test_an_unreadable_list_is_named(listing, tmp_path):
    with pytest.raises(NewsfoldError, match="Save it as UTF-8"):
        read_list(listing("记者\n报道", "gb18030"))
    with pytest.raises(NewsfoldError, match=r"gone\.txt: No such file"):
        read_list(tmp_path / "gone.txt")


@pytest.mark.parametrize("scorer", ["learned", "tfidf", "title"])
@pytest.mark.parametrize("setting", ["stop_words", "one_letter_words", "unsplit_names"])
def test_a_list_shapes_the_index_by_its_content(listing, scorer, setting):
    def shape(path):
        return make_scorer(Settings(scorer=scorer, **{setting: path})).shape

    assert shape(listing("불\n비")) == shape(listing("비\r\n불\r\n", "cp949"))
    assert shape(None) != shape(listing("불\n비")) != shape(listing("불\n눈"))
