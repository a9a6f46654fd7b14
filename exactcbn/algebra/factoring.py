"""Polynomials written as a person would: in lowest terms, factored, and nested where that is shorter."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import prod
from random import Random

import sympy
from sympy.polys.rings import PolyElement

from exactcbn.algebra.ratios import Ratio, from_polynomial, ring_of, times

# sympy's factoring is complete but dense, so it is kept for small polynomials.
_SMALL_TERMS, _SMALL_SYMBOLS, _SMALL_DEGREE = 60, 8, 24
_FLAT_TERMS = 4
_PRIME = 2**61 - 1


def factored(ratio: Ratio) -> Ratio:
    result = Ratio(ratio.coefficient, {})
    for factor, exponent in ratio.factors.items():
        for piece in _disjoint_factors(factor):
            for irreducible, multiplicity in _small_factors(piece):
                result = times(result, Ratio(Fraction(1), {irreducible: exponent * multiplicity}))
    return result


def _symbols(polynomial: PolyElement) -> list[int]:
    return [i for i, degree in enumerate(polynomial.degrees()) if degree > 0]


def _primitive(polynomial: PolyElement) -> PolyElement:
    return next(iter(from_polynomial(polynomial).factors))


def _small_factors(polynomial: PolyElement) -> list[tuple[PolyElement, int]]:
    used, degree = _symbols(polynomial), max(polynomial.degrees())
    # The factors of a multilinear polynomial share no symbol, so they have been found already.
    if not 1 < degree <= _SMALL_DEGREE or len(polynomial) > _SMALL_TERMS or len(used) > _SMALL_SYMBOLS:
        return [(polynomial, 1)]
    narrow = ring_of(len(used))({tuple(m[i] for i in used): c for m, c in polynomial.items()})
    ring = polynomial.ring
    return [
        (_primitive(ring({_spread(m, used, ring.ngens): c for m, c in factor.items()})), multiplicity)
        for factor, multiplicity in narrow.factor_list()[1]
    ]


def _spread(monomial: Sequence[int], places: list[int], size: int) -> tuple[int, ...]:
    exponents = dict(zip(places, monomial))
    return tuple(exponents.get(i, 0) for i in range(size))


def _disjoint_factors(polynomial: PolyElement) -> list[PolyElement]:
    """Split a primitive polynomial f into factors with no symbol in common.

    x and y can be parted only if f·f_xy = f_x·f_y. That is tried at one point modulo a prime,
    and the product is then checked, so an unlucky point only costs a less tidy answer.
    """
    used = _symbols(polynomial)
    if len(used) < 2:
        return [polynomial]
    random = Random(0)
    point = {i: random.randrange(2, _PRIME) for i in used}
    whole, first, second = 0, Counter[int](), Counter[tuple[int, int]]()
    for monomial, coefficient in polynomial.items():
        present = [i for i in used if monomial[i]]
        value = int(coefficient) * prod(pow(point[i], monomial[i], _PRIME) for i in present) % _PRIME
        whole += value
        for i in present:
            first[i] += monomial[i] * value
        for i, j in combinations(present, 2):
            second[i, j] += monomial[i] * monomial[j] * value
    import networkx as nx  # late, since it is slow to import

    tied = nx.empty_graph(used)
    tied.add_edges_from(
        (i, j) for i, j in combinations(used, 2) if (whole * second[i, j] - first[i] * first[j]) % _PRIME
    )
    groups = list(nx.connected_components(tied))
    if len(groups) == 1:
        return [polynomial]
    lead, pieces = polynomial.LM, []
    for group in groups:
        others = [i for i in used if i not in group]
        section = {
            tuple(n * (i in group) for i, n in enumerate(m)): c
            for m, c in polynomial.items()
            if all(m[i] == lead[i] for i in others)
        }
        pieces.append(polynomial.ring(section))
    if any(piece.is_ground for piece in pieces):
        return [polynomial]
    pieces = [_primitive(piece) for piece in pieces]
    return pieces if prod(pieces) == polynomial else [polynomial]


def expression(ratio: Ratio, symbols: Sequence[sympy.Expr]) -> sympy.Expr:
    """The ratio in lowest terms, as far as factoring finds them."""
    ratio = factored(ratio)
    coefficient = sympy.Rational(ratio.coefficient.numerator, ratio.coefficient.denominator)
    powers = []
    for factor, exponent in ratio.factors.items():
        # 1 - p reads better than -(p - 1).
        if factor.const() < 0 and (coefficient < 0 or abs(factor.const()) == 1 == abs(factor.LC)):
            factor, coefficient = -factor, coefficient * (-1) ** (exponent % 2)
        powers.append(_nested(factor, symbols) ** exponent)
    return coefficient * sympy.Mul(*powers)


def _nested(polynomial: PolyElement, symbols: Sequence[sympy.Expr]) -> sympy.Expr:
    """Take out the commonest symbol with its coefficient factored, and go on with the rest."""
    parts = []
    while len(polynomial) > _FLAT_TERMS and len(used := _symbols(polynomial)) > 1:
        commonest = max(used, key=lambda i: sum(m[i] > 0 for m in polynomial))
        holding = polynomial.ring({m: c for m, c in polynomial.items() if m[commonest]})
        polynomial -= holding
        quotient = holding.quo_term((polynomial.ring.gens[commonest].LM, 1))
        parts.append(symbols[commonest] * expression(from_polynomial(quotient), symbols))
    parts += [int(c) * sympy.Mul(*[s**n for s, n in zip(symbols, m) if n]) for m, c in polynomial.items()]
    return sympy.Add(*parts)
