import pytest

from newsfold.errors import NewsfoldError
from newsfold.settings import Settings
from newsfold.settings.redaction import redact
from newsfold.store.redis import RedisStore


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("redis://:s3cret@one/2", "one:6379"),
        ("rediss://me:s3cret@[::1]:7000,two:7001?ssl_ca_certs=ca.pem", "::1:7000,two:7001"),
        ("unix://:s3cret@/run/redis.sock?db=1", "/run/redis.sock"),
        ("redis+sentinel://:s3cret@one,two:5000/main/1?sentinel_password=an0ther", "one:26379,two:5000/main"),
        ("rediss+sentinel://one/main?sentinel_username=me&sentinel_password=an0ther\n", "one:26379/main"),
    ],
)
def test_the_address_holds_no_secret_and_nor_does_a_log(url, address):
    assert RedisStore(url, "news").address == address
    logged = redact(url, Settings(redis=url))
    assert "s3cret" not in logged
    assert "an0ther" not in logged


@pytest.mark.parametrize(
    "url",
    [
        "s3cret@one:6379",
        "redis://:s3/cret@one",
        "redis://:s3#cret@one",
        "redis://:s3?cret@one",
        "redis://:s3cret@one:port",
        "redis://one?pasword=s3cret",
        "redis://one?sentinel_password=s3cret",
        "redis://:s3cret@one,",
        "redis+sentinel://:s3cret@one:26379",
        "redis+sentinel://:s3cret@/main",
        "redis+sentinel://:s3cret@one/main/first",
    ],
)
def test_a_malformed_url_is_refused_without_quoting_it(url):
    with pytest.raises(NewsfoldError, match="must look like") as refusal:
        RedisStore(url, "news")
    assert "cret" not in str(refusal.value)
