from newsfold.store.cluster import SHARDS
from newsfold.store.protocol import Change
from newsfold.store.router import Router

FIELDS = [number.to_bytes(4) for number in range(300)]
"""Enough to reach every shard."""


def write(store, **change):
    store.begin({})
    assert store.commit(Change(**change))


def everywhere(value):
    return {"a": dict.fromkeys(FIELDS, value), "head": {b"head": value}}


def read_all(store):
    return store.begin({"a": FIELDS, "head": [b"head"]})


def fill(server):
    server.ask("CONFIG", "SET", "maxmemory", 1024)


def die_between_shards(shards, die):
    """A `Router.run` that calls `die` once a commit has reached this many shards."""
    run = Router.run

    def dying(router, groups):
        if len(groups) == SHARDS and groups[0][0][0] == "EVAL":
            run(router, dict(list(groups.items())[:shards]))
            die()
        return run(router, groups)

    return dying
