"""The order in which to sum variables out, and what it will cost."""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from math import prod
from random import Random
from typing import NamedTuple

# Below this many operations, looking for a better order takes longer than following a poor one.
_WORTH_A_SEARCH = 30_000
_OPERATIONS_PER_TRY = 400
_MOST_TRIES = 40


class Plan(NamedTuple):
    order: list[int]
    work: int
    """The number of products."""
    largest: int
    """The entries of the largest factor that is stored."""


def plan(scopes: Sequence[tuple[int, ...]], sizes: Sequence[int], keep: Sequence[int]) -> Plan:
    neighbours: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            if variable in neighbours:
                neighbours[variable].update(scope)
            else:
                neighbours[variable] = set(scope)
    best = _greedy(neighbours, sizes, keep, None)
    random, tries = Random(0) if best.work > _WORTH_A_SEARCH else None, 0
    while random and tries < min(_MOST_TRIES, best.work // (_OPERATIONS_PER_TRY * len(neighbours))):
        best = min(best, _greedy(neighbours, sizes, keep, random), key=lambda p: p.work)
        tries += 1
    return best


def _greedy(
    graph: dict[int, set[int]], sizes: Sequence[int], keep: Sequence[int], random: Random | None
) -> Plan:
    """Always take the variable with the smallest product or, given `random`, about the least fill-in."""
    neighbours = {variable: set(around) for variable, around in graph.items()}
    size_of = sizes.__getitem__

    def cost(variable: int) -> int:
        around = neighbours[variable]
        if random is None:
            return prod(map(size_of, around))
        fill = sum(sizes[a] * sum(map(size_of, around - neighbours[a])) for a in around)
        return fill * random.randrange(100, 130)

    costs = {variable: cost(variable) for variable in neighbours if variable not in keep}
    heap = [(value, variable) for variable, value in costs.items()]
    heapify(heap)
    order, work, largest = [], 0, prod(map(size_of, keep))
    while costs:
        value, variable = heappop(heap)
        if costs.get(variable) != value:
            continue
        del costs[variable]
        order.append(variable)
        around = neighbours.pop(variable)
        around.remove(variable)
        size = prod(map(size_of, around))
        work += size * sizes[variable]
        largest = max(largest, size)
        for other in around:
            neighbours[other] |= around
            neighbours[other].remove(variable)
        changed = around if random is None else around.union(*[neighbours[other] for other in around])
        for other in changed:
            if other in costs:
                costs[other] = cost(other)
                heappush(heap, (costs[other], other))
    return Plan(order, work + prod(map(size_of, keep)), largest)
