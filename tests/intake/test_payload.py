import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.errors import Unusable
from newsfold.intake.limits import MAX_BYTES, MAX_DEPTH
from newsfold.intake.payload import CAUSES, decode_payload
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

FRAME = b"\x00\x00\x00\x00\x07"


def read(value):
    return ArticleReader(Settings()).read(decode_payload(value))


def nested(levels):
    return b'{"title": "a", "deep": ' + b"[" * (levels - 1) + b"]" * (levels - 1) + b"}"


def of_size(size):
    return b'{"body":"' + b"a" * (size - 11) + b'"}'


REFUSED = {
    "no value": (None, "tombstone"),
    "empty": (b"", "not_json"),
    "prose": (b"hello", "not_json"),
    "cut short": (b'{"title": "a', "not_json"),
    "framed and cut short": (FRAME + b'{"title": "a', "not_json"),
    "array": (b'[{"title": "a"}]', "not_object"),
    "null": (b"null", "not_object"),
    "blank text": (b'{"title": " ", "body": null}', "no_text"),
    "only markup": (b'{"body": "<p><br></p>"}', "no_text"),
    "cp949": ('{"title": "가람시"}'.encode("cp949"), "not_utf8"),
    "avro": (FRAME + b"\x0ahello", "avro_or_protobuf"),
    "protobuf": (FRAME + b"\x00\x0a\x05hello", "avro_or_protobuf"),
    "avro container": (b"Obj\x01\x04", "avro_or_protobuf"),
    "a level too deep": (nested(MAX_DEPTH + 1), "too_deep"),
    "far too deep": (nested(200_000), "too_deep"),
    "a byte too large": (of_size(MAX_BYTES + 1), "too_large"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_an_unusable_message_has_its_cause(case):
    value, cause = REFUSED[case]
    with pytest.raises(Unusable) as refusal:
        read(value)
    assert refusal.value.cause == cause
    assert cause in CAUSES


def test_a_message_at_the_limits_is_whole():
    assert len(read(of_size(MAX_BYTES)).body) == MAX_BYTES - 11
    assert "deep" in read(nested(MAX_DEPTH)).extra


@pytest.mark.parametrize("prefix", [FRAME, b"\xef\xbb\xbf"])
def test_registry_framing_and_a_byte_order_mark_are_read(prefix):
    assert read(prefix + '{"title": "가람시"}'.encode()).title == "가람시"


def test_nul_stays_and_lone_surrogates_are_replaced_everywhere():
    article = read(
        rb'{"id": "\udfff", "title": "a\u0000b\ud800c\ud83d\ude00", "\ud800": [{"k": "\udc00"}], "\ud801": 2}'
    )
    assert (article.id, article.title) == ("\ufffd", "a\0b\ufffdc😀")
    assert list(article.extra.values()) == [[{"k": "\ufffd"}], 2]
    assert msgspec.json.encode(article)


def test_numbers_that_a_float_cannot_hold_lose_nothing():
    huge = "9" * 5000
    article = read(
        f'{{"id": 1100101.20210228211022001, "title": "a", "nan": NaN, "far": 1e999, "huge": {huge}, '
        f'"long": {10**30}, "plain": 0.25}}'.encode()
    )
    assert article.id == "1100101.20210228211022001"
    assert article.extra == {"nan": None, "far": "1e999", "huge": huge, "long": 10**30, "plain": 0.25}


texts = st.text(st.characters() | st.sampled_from("<>/&;#=\"' 0123456789:.-\ud800\0"), max_size=20)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts | st.just("name"), inner, max_size=3),
    max_leaves=6,
)
names = st.sampled_from(["id", "title", "body", "url", "date", "crawled_at", "source", "_newsfold"]) | texts


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.dictionaries(names, values, max_size=6).map(lambda record: json.dumps(record).encode()) | st.binary())
def test_any_message_is_an_encodable_article_or_has_a_listed_cause(value):
    try:
        article = read(value)
    except Unusable as refusal:
        assert refusal.cause in CAUSES
        assert str(refusal).encode()
    else:
        assert msgspec.json.decode(msgspec.json.encode(article))["id"]
