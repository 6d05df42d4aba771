"""Tables as Redis hashes: the commands that read and change them. Pure."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, pairwise

from newsfold.store.node import RedisCommand
from newsfold.store.protocol import Change

VERSION, LEASE, FULL = "#version", "#lease", "#full"
"""Keys beside the tables. No table's name starts with #."""

_NEVER_SET = "#nothing"
_MOST_ARGUMENTS = 1_000  # so that Redis and its client work at the same time. Lua's unpack takes under 8,000.
_MOST_IN_A_STEP = 3_900  # arguments for a script's writes. ElastiCache Serverless takes 3,999 in one command.

# A script that has begun to write may go on when Redis is full, so this one starts by deleting a key that nothing
# sets. It sets its guard last, and so may be run again if it was cut short.
_GUARDED = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
if (redis.call('GET', KEYS[2]) or ARGV[3]) ~= ARGV[3] and ARGV[3] ~= 'any' then return 0 end
redis.call('DEL', KEYS[3])
local at = 4
while ARGV[at] do
    local last = at + ARGV[at]
    redis.call(unpack(ARGV, at + 1, last))
    at = last + 1
end
redis.call('SET', KEYS[1], ARGV[2])
return 1
"""
ANY_HOLDER = b"any"


def new_version() -> bytes:
    """Random, so that a Redis that lost its last writes never gives a version to two states."""
    return b"%d" % secrets.randbits(62)


def empty_write(prefix: str) -> RedisCommand:
    """It changes nothing, but a server that takes no writes refuses it."""
    return ("SET", prefix + _NEVER_SET, "", "XX")


def in_parts(arguments: Sequence[bytes]) -> list[Sequence[bytes]]:
    return [arguments[start : start + _MOST_ARGUMENTS] for start in range(0, len(arguments), _MOST_ARGUMENTS)]


def writes(prefix: str, change: Change, delete: str = "UNLINK") -> Iterator[RedisCommand]:
    for name in change.drop:
        yield (delete, prefix + name)
    for name, fields in change.put.items():
        puts = list(chain.from_iterable(compress(fields.items(), fields.values())))
        deletes = [field for field, value in fields.items() if not value] if len(puts) < 2 * len(fields) else []
        for verb, arguments in (("HSET", puts), ("HDEL", deletes)):
            for some in in_parts(arguments):
                yield (verb, prefix + name, *some)


def guarded(prefix: str, change: Change, before: bytes, after: bytes, token: bytes = ANY_HOLDER) -> RedisCommand:
    """Makes the change and gives 1, if the version under `prefix` is `before` and no other token holds the lease."""
    return _script(prefix, _script_writes(prefix, change), before, after, token)


def guarded_steps(prefix: str, change: Change, before: bytes, after: bytes) -> list[RedisCommand]:
    """Makes the same change as `guarded`, in commands of a limited size.

    Each step leads to a version of its own. So each is applied once and in order, however many clients send them all.
    """
    steps: list[list[RedisCommand]] = [[]]
    size = 0
    for command in _script_writes(prefix, change):
        arguments = len(command) + 2  # with its length, and its key among the script's keys
        if size + arguments > _MOST_IN_A_STEP:
            steps.append([])
            size = 0
        steps[-1].append(command)
        size += arguments
    versions = [before, *(b"%b.%d" % (after, number) for number in range(1, len(steps))), after]
    return [_script(prefix, step, old, new) for step, (old, new) in zip(steps, pairwise(versions), strict=True)]


def _script_writes(prefix: str, change: Change) -> list[RedisCommand]:
    return list(writes(prefix, change, "UNLINK" if change.needs_room else "DEL"))


def _script(
    prefix: str, commands: Iterable[RedisCommand], before: bytes, after: bytes, token: bytes = ANY_HOLDER
) -> RedisCommand:
    keys = dict.fromkeys(prefix + name for name in (VERSION, LEASE, _NEVER_SET))
    arguments: list[object] = []
    for command in commands:
        keys[command[1]] = None
        arguments += (len(command), *command)
    return ("EVAL", _GUARDED, len(keys), *keys, before, after, token, *arguments)
