"""Terms and formulas over the reals, as a graph in which equal parts are one object.

Constants fold as terms are built, so a numeric calculation never leaves `Fraction` and `bool`.
Division is total here, with 1/0 = 0. Where a term is undefined is recorded apart, by `lowering`,
and every formula that is decided is guarded so that the value of 1/0 cannot matter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import count
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from exactcbn.notation.numbers import digits

T = TypeVar("T")
_made: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_serials = count()


class Term:
    """`op` is var, add, mul, pow, abs, max or min, or for a formula >, >=, ==, != (with 0), and, or."""

    __slots__ = ("__weakref__", "args", "degree", "digits", "op", "serial")
    op: str
    args: tuple[Any, ...]
    degree: int
    digits: int
    serial: int

    def __add__(self, other: Scalar | int) -> Scalar:
        return self if other == 0 else _make("add", *_ordered(self, other))

    def __mul__(self, other: Scalar | int) -> Scalar:
        if isinstance(other, Term):
            return _make("mul", *_ordered(self, other))
        if self.op == "mul" and not isinstance(self.args[0], Term):
            return self.args[1] * (self.args[0] * other)
        return self if other == 1 else Fraction(0) if other == 0 else _make("mul", Fraction(other), self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Scalar:
        return self * -1

    def __sub__(self, other: Scalar | int) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar | int) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar | int) -> Scalar:
        return self * power(other, -1)

    def __rtruediv__(self, other: Scalar | int) -> Scalar:
        return power(self, -1) * other

    def __abs__(self) -> Scalar:
        return _make("abs", self)

    def __bool__(self) -> bool:
        raise TypeError("a term in symbols is neither true nor false")


Scalar = Fraction | Term
Formula = bool | Term
RELATIONS = (">", ">=", "==", "!=")


def _ordered(a: Term, b: Scalar | int) -> tuple[Scalar, Scalar]:
    if not isinstance(b, Term):
        return Fraction(b), a
    return (a, b) if a.serial <= b.serial else (b, a)


def _make(op: str, *args: Any) -> Term:
    # Keyed by serial numbers, so that the key does not keep the parts alive.
    key = (op, *[(a.serial,) if isinstance(a, Term) else a for a in args])
    term = _made.get(key)
    if term is None:
        term = _made[key] = Term()
        term.op, term.args, term.serial = op, args, next(_serials)
        if op == "var":
            term.degree, term.digits = 1, 0
        elif op == "pow":
            term.degree, term.digits = (abs(args[1]) * measure for measure in size(args[0]))
        else:
            combine = sum if op == "mul" else max
            term.degree, term.digits = (combine(measure) for measure in zip(*map(size, args)))
    return term


def size(value: Scalar) -> tuple[int, int]:
    """About the degree, and the digits of the coefficients, that the value has when multiplied out."""
    return (value.degree, value.digits) if isinstance(value, Term) else (0, digits(value))


def variable(name: str) -> Term:
    return _make("var", name)


def power(base: Scalar | int, exponent: int) -> Scalar:
    if exponent == 0:
        return Fraction(1)
    if isinstance(base, Term):
        return base if exponent == 1 else _make("pow", base, exponent)
    return Fraction(base) ** exponent if base else Fraction(0)


def total(values: Iterable[Scalar]) -> Scalar:
    return sum(values, Fraction(0))


def extreme(op: str, values: Iterable[Scalar]) -> Scalar:
    """max or min."""
    distinct = list(dict.fromkeys(values))
    parts: list[Scalar] = [value for value in distinct if isinstance(value, Term)]
    if constants := [value for value in distinct if not isinstance(value, Term)]:
        parts.insert(0, max(constants) if op == "max" else min(constants))
    return parts[0] if len(parts) == 1 else _make(op, *parts)


def compare(left: Scalar | int, relation: str, right: Scalar | int = 0) -> Formula:
    if relation in ("<", "<="):
        left, relation, right = right, relation.replace("<", ">"), left
    difference = Fraction(0) if left is right else left - right
    if isinstance(difference, Term):
        return _make(relation, difference)
    return holds(relation, (difference > 0) - (difference < 0))


def holds(relation: str, sign: int) -> bool:
    return sign in SIGNS[relation]


SIGNS = {">": frozenset({1}), ">=": frozenset({0, 1}), "==": frozenset({0}), "!=": frozenset({-1, 1})}


def _connect(op: str, formulas: Iterable[Formula]) -> Formula:
    decisive = op == "or"
    parts: dict[Term, None] = {}
    for formula in formulas:
        if isinstance(formula, Term):
            parts.update(dict.fromkeys(formula.args if formula.op == op else (formula,)))
        elif formula == decisive:
            return decisive
    return _make(op, *parts) if len(parts) > 1 else next(iter(parts), not decisive)


def all_of(formulas: Iterable[Formula]) -> Formula:
    return _connect("and", formulas)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return _connect("or", formulas)


def negate(formula: Formula) -> Formula:
    """Negation goes down to the comparisons, so no formula holds a `not`."""
    if not isinstance(formula, Term):
        return not formula
    if formula.op in RELATIONS:
        return compare(formula.args[0], {">": "<=", ">=": "<", "==": "!=", "!=": "=="}[formula.op])
    return _connect("or" if formula.op == "and" else "and", map(negate, formula.args))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.args if isinstance(formula, Term) and formula.op == "and" else (formula,)


def parts_of(*roots: object) -> list[Term]:
    """Every term in the roots, each after its own parts."""
    done: dict[Term, None] = {}
    pending = [(root, False) for root in reversed(roots) if isinstance(root, Term)]
    while pending:
        term, ready = pending.pop()
        if ready:
            done[term] = None
        elif term not in done:
            pending.append((term, True))
            pending.extend((a, False) for a in reversed(term.args) if isinstance(a, Term))
    return list(done)


def variables(*roots: object) -> list[str]:
    return [term.args[0] for term in parts_of(*roots) if term.op == "var"]


def fold(root: Any, step: Callable[[Term, list[Any]], T], memo: dict[Term, T] | None = None) -> T:
    """Compute upward from the leaves. `step` gets a term and its arguments with their results put in."""
    memo = {} if memo is None else memo
    pending = [root] if isinstance(root, Term) else []
    while pending:
        term = pending[-1]
        if term in memo:
            pending.pop()
        elif missing := [a for a in term.args if isinstance(a, Term) and a not in memo]:
            pending.extend(missing)
        else:
            memo[term] = step(term, [memo[a] if isinstance(a, Term) else a for a in term.args])
    return memo[root] if isinstance(root, Term) else root


def rebuild(term: Term, args: list[Any]) -> Any:
    """The same operation on new arguments."""
    match term.op:
        case "var":
            return term
        case "add":
            return args[0] + args[1]
        case "mul":
            return args[0] * args[1]
        case "pow":
            return power(*args)
        case "abs":
            return abs(args[0])
        case "max" | "min":
            return extreme(term.op, args)
        case "and" | "or":
            return _connect(term.op, args)
    return compare(args[0], term.op)


def replaced(root: Any, replacements: Mapping[Term, Any]) -> Any:
    return fold(root, rebuild, dict(replacements))


def substitute(root: Any, values: Mapping[str, Scalar]) -> Any:
    """Put values for symbols. With a value for each, this is exact evaluation."""
    return fold(root, lambda term, args: values.get(args[0], term) if term.op == "var" else rebuild(term, args))
