"""Sends commands to the nodes of a Redis Cluster that serve their slots."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from newsfold.store.node import Node, OtherSlot, RedisCommand, RedisUnreachable
from newsfold.store.tls import announced
from newsfold.store.url import Address, address_of

_MOVE_SECONDS = 10


class Router:
    def __init__(self, seeds: Iterable[Address], slots: Mapping[int, int]) -> None:
        """`slots` gives the slot of each group of keys, by the number that callers know the group by."""
        self.round_trips = 0
        self._slots = slots
        self._known = {address_of(options): Node(options) for options in seeds}
        self._owners: dict[int, Node] = {}

    def owners(self) -> dict[int, Node]:
        """The node that serves each group."""
        self._owners = self._owners or self._ask_for_owners()
        return self._owners

    def run(self, groups: Mapping[int, Sequence[RedisCommand]]) -> dict[int, list[Any]]:
        """One round trip, in which the nodes work side by side. Gives each group's replies.

        A slot that is being moved has its keys on two nodes. Its group waits, and is then run again from its start.
        """
        replies: dict[int, list[Any]] = {}
        deadline, pause = time.monotonic() + _MOVE_SECONDS, 0.001
        while True:
            moved = self._try({group: commands for group, commands in groups.items() if group not in replies}, replies)
            if not moved:
                return replies
            self._owners = {}
            if time.monotonic() > deadline:
                raise moved
            time.sleep(pause)
            pause = min(2 * pause, 0.1)

    def close(self) -> None:
        self._owners = {}
        for node in self._known.values():
            node.close()

    def _try(self, groups: Mapping[int, Sequence[RedisCommand]], replies: dict[int, list[Any]]) -> OtherSlot | None:
        by_node: defaultdict[Node, list[int]] = defaultdict(list)
        owners = self.owners()
        for group in groups:
            by_node[owners[group]].append(group)
        self.round_trips += 1
        moved = None
        try:
            for node, own in by_node.items():
                node.send(list(chain.from_iterable(groups[group] for group in own)))
            for node, own in by_node.items():
                for group in own:
                    try:
                        replies[group] = node.receive(groups[group])
                    except OtherSlot as error:
                        moved = error
        except BaseException:
            self._ask_last(node)
            self.close()  # replies are still on their way
            raise
        return moved

    def _ask_last(self, node: Node) -> None:
        address = address_of(node.options)
        self._known[address] = self._known.pop(address)

    def _ask_for_owners(self) -> dict[int, Node]:
        errors = []
        for node in list(self._known.values()):
            try:
                return self._owners_known_to(node)
            except RedisUnreachable as error:
                errors.append(error)
                self._ask_last(node)
        raise errors[0]

    def _owners_known_to(self, asked: Node) -> dict[int, Node]:
        owners: dict[int, Node] = {}
        for first, last, *servers in asked.call(("CLUSTER", "SLOTS"))[0]:
            primary, *_ = (self._node_at(asked, *server[:2]) for server in servers)  # replicas may be asked later
            owners |= {group: primary for group, slot in self._slots.items() if first <= slot <= last}
        if len(owners) < len(self._slots):
            raise RedisUnreachable(f"cannot use {asked.name}: it knows no node for some of the cluster's slots")
        return owners

    def _node_at(self, asked: Node, host: bytes | None, port: int) -> Node:
        """A node with no address of its own is reached through that of the one that was asked."""
        options = announced(asked.options, host.decode() if host and host != b"?" else asked.options["host"], port)
        address = address_of(options)
        return self._known.get(address) or self._known.setdefault(address, Node(options))
