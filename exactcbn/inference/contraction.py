"""Variable elimination on arrays of integer numerators, or of terms when there are symbols."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcbn import limits
from exactcbn.errors import LimitError
from exactcbn.inference.planning import plan

Array = NDArray[Any]
Factor = tuple[tuple[int, ...], Array, int]
"""Variables, values, and a bound on the values' magnitude.

A table's bound is its denominator. Bounds multiply, and summing a variable out does not raise one,
because that variable's own table, whose rows sum to their bound, is always among the factors summed.
"""
MACHINE_LIMIT = 2**63
"""A factor is held in int64 only while its bound is below this."""


def contract(factors: list[Factor], keep: tuple[int, ...], sizes: Sequence[int], symbolic: bool) -> Array:
    """The product of the factors, summed over every variable not in `keep`, with axes in that order."""
    chosen = plan([factor[0] for factor in factors], sizes, keep)
    _refuse_if_large(chosen.largest, chosen.work if symbolic else 0)
    rank = dict.fromkeys(keep, len(chosen.order))
    rank.update(zip(chosen.order, range(len(chosen.order))))
    rank_of, last = rank.__getitem__, len(chosen.order)
    buckets: list[list[Factor]] = [[] for _ in range(last + 1)]
    for factor in factors:
        buckets[min(map(rank_of, factor[0]), default=last)].append(factor)
    for variable, bucket in zip(chosen.order, buckets):
        factor = _sum_out(bucket, variable, sizes)
        bucket.clear()
        buckets[min(map(rank_of, factor[0]), default=last)].append(factor)
    shape = [sizes[variable] for variable in keep]
    result = np.ones(shape, dtype=object)
    for scope, values, _ in buckets[last]:
        result *= _aligned(scope, values.astype(object), keep, sizes)
    return result


def _refuse_if_large(largest: int, symbolic_work: int) -> None:
    if largest > limits.factor_entries.get():
        raise LimitError(
            f"this needs a factor of {limits.count_text(largest)} entries; the limit is "
            f"{limits.factor_entries.get():,}, and --max-factor raises it"
        )
    limits.require(symbolic_work, limits.SYMBOLIC_WORK, "this needs {} products of symbolic entries")


def _aligned(scope: tuple[int, ...], values: Array, target: tuple[int, ...], sizes: Sequence[int]) -> Array:
    if scope == target:
        return values
    axes = [scope.index(variable) for variable in target if variable in scope]
    return values.transpose(axes).reshape([sizes[v] if v in scope else 1 for v in target])


def _widened(a: Array, b: Array, bound: int) -> tuple[Array, Array]:
    if bound < MACHINE_LIMIT:
        return a, b
    return a.astype(object, copy=False), b.astype(object, copy=False)


def _sum_out(bucket: list[Factor], variable: int, sizes: Sequence[int]) -> Factor:
    if len(bucket) == 1:
        scope, values, bound = bucket[0]
        axis = scope.index(variable)
        return scope[:axis] + scope[axis + 1 :], values.sum(axis, keepdims=True).squeeze(axis), bound
    while len(bucket) > 2:
        bucket.sort(key=lambda factor: -factor[1].size)
        smallest = bucket.pop()
        size_with = [prod([sizes[v] for v in {*smallest[0], *other[0]}]) for other in bucket]
        bucket.append(_multiply(smallest, bucket.pop(size_with.index(min(size_with))), sizes))
    (left, a, a_bound), (right, b, b_bound) = bucket
    shared = [v for v in left if v in right and v != variable]
    rows = [v for v in left if v not in right]
    columns = [v for v in right if v not in left]
    batch, inner = prod([sizes[v] for v in shared]), sizes[variable]
    a, b = _widened(a, b, a_bound * b_bound)
    a = a.transpose([left.index(v) for v in (*shared, *rows, variable)]).reshape(batch, -1, inner)
    b = b.transpose([right.index(v) for v in (*shared, variable, *columns)]).reshape(batch, inner, -1)
    scope = (*shared, *rows, *columns)
    return scope, (a @ b).reshape([sizes[v] for v in scope]), a_bound * b_bound


def _multiply(first: Factor, second: Factor, sizes: Sequence[int]) -> Factor:
    scope = second[0] + tuple([v for v in first[0] if v not in second[0]])
    bound = first[2] * second[2]
    a, b = _widened(first[1], second[1], bound)
    return scope, _aligned(first[0], a, scope, sizes) * _aligned(second[0], b, scope, sizes), bound
