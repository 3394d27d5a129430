"""The rows for the programs in examples/, each from its inputs to its answer on the host."""

from bench.targets.target import Target


def program(name: str, work: str, *peers: str) -> Target:
    return Target(name, work, peers=peers, margins=dict.fromkeys(peers, 2.0))


TARGETS: list[Target] = []

EXTRAS: list[Target] = []
