from contextlib import closing
from uuid import uuid4

import pytest

from newsfold.store.redis import RedisStore


@pytest.fixture
def connect(redis, cleanup):
    """Makes clients of one Redis store."""
    name = uuid4().hex
    return lambda: cleanup.enter_context(closing(RedisStore(redis.url, name)))
