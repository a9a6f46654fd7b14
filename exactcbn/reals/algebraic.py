"""Exact evaluation of terms at a point, whose coordinates may be irrational roots of polynomials."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import prod
from typing import Any

import sympy

from exactcbn.algebra import terms
from exactcbn.algebra.ratios import Field
from exactcbn.algebra.symbolic import fraction, text, to_sympy
from exactcbn.algebra.terms import Formula, Scalar, Term

_Y = sympy.Dummy("y")
Interval = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Algebraic:
    """The only root between two fractions of an irreducible polynomial, highest coefficient first."""

    coefficients: tuple[int, ...]
    between: Interval

    def polynomial(self, symbol: str = "x") -> str:
        return text(sympy.Poly(self.coefficients, sympy.Symbol(symbol)).as_expr())

    def narrowed(self, halvings: int) -> Interval:
        low, high = self.between
        for _ in range(halvings):
            middle = (low + high) / 2
            low, high = (middle, high) if self._positive(middle) == self._positive(low) else (low, middle)
        return low, high

    def _positive(self, x: Fraction) -> bool:
        return sum(c * x**n for n, c in enumerate(reversed(self.coefficients))) > 0

    def __str__(self) -> str:
        return f"the root of {self.polynomial()} between {text(self.between[0])} and {text(self.between[1])}"


Real = Fraction | Algebraic
Point = dict[str, Real]


def _roots(polynomial: sympy.Poly) -> list[Real]:
    found: list[Real] = []
    for factor, _ in polynomial.clear_denoms(convert=True)[1].factor_list()[1]:
        coefficients = tuple(map(int, factor.all_coeffs()))
        if len(coefficients) == 2:
            found.append(Fraction(-coefficients[1], coefficients[0]))
        else:
            found += [Algebraic(coefficients, (fraction(a), fraction(b))) for (a, b), _ in factor.intervals()]
    return found


def _interval(value: Real, halvings: int) -> Interval:
    return (value, value) if isinstance(value, Fraction) else value.narrowed(halvings)


def root_near(coefficients: list[int], near: Fraction) -> Real:
    """A wrong choice here would cost a witness, never soundness: points are checked before use."""
    return min(_roots(sympy.Poly(coefficients, _Y)), key=lambda root: abs(_interval(root, 120)[0] - near))


def holds_at(formula: Formula, point: Point) -> bool:
    result = _settled(formula, point)
    assert isinstance(result, bool), "the point leaves a symbol without a value"
    return result


def value_at(value: Scalar, point: Point) -> Real:
    return _value(_settled(value, point), point)


def _settled(root: Any, point: Point) -> Any:
    """Put in the fractions, and settle every sign, so that only sums, products and safe quotients are left."""

    def step(term: Term, args: list[Any]) -> Any:
        if term.op == "var":
            return point[args[0]] if isinstance(point[args[0]], Fraction) else term
        if term.op in ("add", "mul") or not any(isinstance(a, Term) for a in args):
            return terms.rebuild(term, args)
        if term.op in ("max", "min"):
            best = args[0]
            for other in args[1:]:
                best = other if _sign(other - best, point) == (1 if term.op == "max" else -1) else best
            return best
        sign = _sign(args[0], point)
        if term.op == "pow":
            return terms.power(*args) if sign else Fraction(0)
        return args[0] * sign if term.op == "abs" else terms.holds(term.op, sign)

    return terms.fold(root, step)


def _sign(value: Scalar, point: Point) -> int:
    number = _value(value, point)
    if isinstance(number, Fraction):
        return (number > 0) - (number < 0)
    ends = (number.narrowed(4 * n) for n in count())
    return next(1 if low > 0 else -1 for low, high in ends if low > 0 or high < 0)


def _value(value: Scalar, point: Point) -> Real:
    if not isinstance(value, Term):
        return value
    field = Field(value)
    ratio, coordinates = field.ratio(value), [point[g.args[0]] for g in field.generators]
    top, bottom = (
        _polynomial_value(field.product({f: side * n for f, n in ratio.factors.items() if side * n > 0}), coordinates)
        for side in (1, -1)
    )
    if isinstance(bottom, Fraction):
        inverse: Real = 1 / bottom
    else:
        low, high = next(ends for n in count() if prod(ends := bottom.narrowed(n)) > 0)
        inverse = Algebraic(bottom.coefficients[::-1], (1 / high, 1 / low))
    return _polynomial_value({(1, 1, 1): 1}, [ratio.coefficient, top, inverse])


def _polynomial_value(polynomial: Any, coordinates: list[Real]) -> Real:
    """Resultants give a polynomial that has the value as a root; intervals then say which root."""
    symbols = [to_sympy(x) if isinstance(x, Fraction) else sympy.Dummy() for x in coordinates]
    equation = _Y - sum(int(c) * prod(s**n for s, n in zip(symbols, m)) for m, c in polynomial.items())
    for symbol, x in zip(symbols, coordinates):
        if isinstance(x, Algebraic) and equation.has(symbol):
            equation = sympy.resultant(equation, sympy.Poly(x.coefficients, symbol).as_expr(), symbol)
    candidates, halvings = _roots(sympy.Poly(equation, _Y)), 0
    while len(candidates) > 1:
        halvings += 8
        low, high = _range(polynomial, [_interval(x, halvings) for x in coordinates])
        ends = [_interval(root, halvings) for root in candidates]
        candidates = [root for root, (a, b) in zip(candidates, ends) if a <= high and low <= b]
    return candidates[0]


def _range(polynomial: Any, box: list[Interval]) -> Interval:
    low = high = Fraction(0)
    for monomial, coefficient in polynomial.items():
        ends = [Fraction(int(coefficient))]
        for interval, exponent in zip(box, monomial):
            for _ in range(exponent):
                products = [a * b for a in ends for b in interval]
                ends = [min(products), max(products)]
        low, high = low + min(ends), high + max(ends)
    return low, high
