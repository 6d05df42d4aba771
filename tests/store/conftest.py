from contextlib import closing
from uuid import uuid4

import pytest

from dev.redis_cluster import RedisCluster
from dev.redis_sentinel import Sentinel
from newsfold.store.redis import RedisStore
from tests.worker.test_tls import make_certificate


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory):
    with RedisCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    """An empty one. A test may wipe, fill or configure it, but must not stop it or move its slots."""
    yield shared_cluster
    for node in shared_cluster.nodes:
        node.ask("CONFIG", "SET", "maxmemory", 0)
        node.ask("CONFIG", "SET", "maxmemory-policy", "noeviction")
        node.ask("FLUSHALL")


@pytest.fixture
def start_cluster(cleanup, tmp_path_factory):
    return lambda **options: cleanup.enter_context(RedisCluster(tmp_path_factory.mktemp("cluster"), **options))


@pytest.fixture
def start_sentinel(cleanup, tmp_path_factory):
    return lambda primary, **options: cleanup.enter_context(
        Sentinel(tmp_path_factory.mktemp("sentinel"), primary, **options)
    )


@pytest.fixture
def open_store(cleanup):
    """Makes clients of one store, from a URL."""
    name = f"news-{uuid4().hex}"
    return lambda url: cleanup.enter_context(closing(RedisStore(url, name)))


@pytest.fixture(params=["one", "cluster"])
def servers(request, start_redis):
    """The primaries of one Redis or of a cluster, which a test may fill or configure."""
    return [start_redis()] if request.param == "one" else request.getfixturevalue("cluster").nodes


@pytest.fixture
def connect(servers, open_store):
    return lambda: open_store(servers[-1].url)


@pytest.fixture
def tls(tmp_path):
    """The directives for TLS, but for its port."""
    certificate, key = make_certificate(tmp_path / "tls")
    files = {"tls-cert-file": certificate, "tls-key-file": key, "tls-ca-cert-file": certificate}
    return files | {"tls-auth-clients": "no", "tls-replication": "yes"}
