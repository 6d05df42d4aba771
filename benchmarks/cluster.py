"""The engine on a Redis Cluster of three nodes, against the same on one Redis."""

from contextlib import closing
from typing import NamedTuple

from benchmarks.engine import SETTINGS, Driver, batches, collecting_as_a_worker
from benchmarks.meter import bytes_of_keys, empty
from benchmarks.workload import Workload
from dev.redis_cluster import RedisCluster
from dev.redis_server import Redis
from newsfold.store.redis import RedisStore


class ClusterRun(NamedTuple):
    rate: float
    rate_on_one: float
    node_bytes: list[int]


@collecting_as_a_worker()
def run_on_cluster(workload: Workload, cluster: RedisCluster, redis: Redis) -> ClusterRun:
    """The two take each batch in turn, and take turns to be first, so that neither gains from the other's caches."""
    for server in (*cluster.nodes, redis):
        empty(server)
    with closing(RedisStore(cluster.url, SETTINGS.name)) as many, closing(RedisStore(redis.url, SETTINGS.name)) as one:
        drivers = [Driver(many, workload), Driver(one, workload)]
        for number, batch in enumerate(batches(workload.payloads)):
            for driver in reversed(drivers) if number % 2 else drivers:
                driver.measure(batch)
    on_cluster, on_one = (driver.result().rate for driver in drivers)
    return ClusterRun(on_cluster, on_one, [bytes_of_keys(node, "*") for node in cluster.nodes])
