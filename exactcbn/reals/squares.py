"""A polynomial that is a sum of squares of monomials and binomials is never negative.

The weights come from a linear program (Ahmadi and Majumdar's DSOS). The identity is then checked here.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations

from sympy.polys.rings import PolyElement

from exactcbn.algebra import terms
from exactcbn.algebra.terms import Scalar
from exactcbn.reals import solver

_MOST_MONOMIALS = 50
Monomial = tuple[int, ...]


def is_sum_of_squares(polynomial: PolyElement, seconds: float) -> bool:
    ring = polynomial.ring
    halves = [ring({tuple(n // 2 for n in m): 1}) for m in polynomial if not any(n % 2 for n in m)]
    if len(halves) > _MOST_MONOMIALS:
        return False
    pairs = [(a, b) for a, b in combinations(halves, 2) if (a * b).LM in polynomial]
    squares = [a**2 for a in halves] + [(a + k * b) ** 2 for a, b in pairs for k in (1, -1)]
    weights = [terms.variable(f"w{i}") for i in range(len(squares))]

    def remainder(values: list[Scalar]) -> list[Scalar]:
        left: dict[Monomial, Scalar] = defaultdict(Fraction, {m: Fraction(int(c)) for m, c in polynomial.items()})
        for value, square in zip(values, squares):
            for monomial, coefficient in square.items():
                left[monomial] = left[monomial] - value * int(coefficient)
        return list(left.values())

    program = [terms.compare(w, ">=") for w in weights] + [terms.compare(r, "==") for r in remainder([*weights])]
    answer = solver.ask(terms.all_of(program), seconds, linear=True)
    found = [w for i in range(len(squares)) if isinstance(w := answer.point.get(f"w{i}"), Fraction) and w >= 0]
    return answer.result == "sat" and all(r == 0 for r in remainder([*found]))
