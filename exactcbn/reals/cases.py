"""Refuting a formula case by case: split abs, max and min, then push linear symbols to their bounds.

Everything here only weakens the formula, so "no solution" carries over and nothing else does.
"""

import time
from collections.abc import Iterator
from itertools import product

from sympy.polys.rings import PolyElement

from exactcbn.algebra import terms
from exactcbn.algebra.ratios import OPAQUE, Field
from exactcbn.algebra.terms import Formula, Term
from exactcbn.errors import LimitError
from exactcbn.reals import solver
from exactcbn.reals.squares import is_sum_of_squares

_QUICK = 0.3
_FEW_BOUNDS = 3
_MOST_CLAUSES = 256
_MOST_SYMBOLS = 40
Walls = frozenset[PolyElement]
"""Polynomials that are all at least 0."""


class Cases:
    def __init__(self, known: Formula, goal: Formula, deadline: float) -> None:
        self.known, self.goal, self.deadline = known, goal, deadline
        self.field = Field(*map(terms.variable, terms.variables(known, goal)), deadline=deadline)
        self.methods: dict[str, None] = {}
        self._empty: set[tuple[PolyElement, bool, Walls]] = set()

    def impossible(self) -> bool:
        if self.field.ring.ngens > _MOST_SYMBOLS:
            return False
        for known, goal in self._split(self.known, self.goal):
            walls = [a for a in terms.conjuncts(known) if isinstance(a, Term) and a.op in terms.RELATIONS]
            if known is not False and not all(self._refutes(walls, clause) for clause in _clauses(goal)):
                return False
        return True

    def _left(self, most: float | None = None) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise LimitError("the cases ran out of time")
        return min(left, most or left)

    def _split(self, known: Formula, goal: Formula) -> Iterator[tuple[Formula, Formula]]:
        pending = [(known, goal)]
        while pending:
            self._left()
            known, goal = pending.pop()
            term = next((part for part in terms.parts_of(goal, known) if part.op in OPAQUE), None)
            if term is None:
                yield known, goal
                continue
            self.methods["cases of abs, max and min"] = None
            op, (a, b, *rest) = ("max", (term.args[0], -term.args[0])) if term.op == "abs" else (term.op, term.args)
            first = terms.compare(a, ">=" if op == "max" else "<=", b)
            for side, value in ((first, a), (terms.negate(first), b)):
                change = {term: terms.extreme(op, [value, *rest])}
                pending.append((terms.all_of([terms.replaced(known, change), side]), terms.replaced(goal, change)))

    def _refutes(self, known: list[Term], clause: list[Term]) -> bool:
        whole = terms.all_of(self.field.cleared(atom) for atom in (*known, *clause))
        inequalities = [atom for atom in clause if atom.op in (">", ">=")]
        if inequalities:
            target = max(inequalities, key=lambda atom: atom.degree)
            others = [atom for atom in (*known, *clause) if atom is not target]
            around = terms.all_of(map(self.field.cleared, others))
            top = self._polynomial(target, around)
            if target.op == ">" and is_sum_of_squares(-top, self._left(2)):
                self.methods["a sum of squares"] = None
                return True
            walls = [self._polynomial(atom, None) for atom in others if atom.op != "!="]
            walls += [-self._polynomial(atom, None) for atom in others if atom.op == "=="]
            if self._never(top, target.op == ">", frozenset(walls)):
                return True
        return self._z3(whole, self._left() / 2)

    def _polynomial(self, atom: Term, around: Formula | None) -> PolyElement:
        """The atom's cleared form, less the factors that have one sign wherever `around` holds."""
        cleared = self.field.cleared(atom)
        if not isinstance(cleared, Term):
            return self.field.ring(int(atom.op != "==") if cleared else -1)
        ratio = self.field.ratio(cleared.args[0])
        sign, factors = (ratio.coefficient > 0) - (ratio.coefficient < 0), dict(ratio.factors)
        if around is None:
            return self.field.product(factors) * sign
        for factor in sorted(factors, key=len)[:-1]:
            for side in (1, -1):
                doubt = terms.all_of([around, terms.compare(self.field.term(factor) * side, "<=")])
                if self._z3(doubt, self._left(_QUICK)):
                    sign *= side ** factors.pop(factor)
                    break
        return self.field.product(factors) * sign

    def _z3(self, formula: Formula, seconds: float) -> bool:
        refuted = solver.ask(formula, seconds).result == "unsat"
        if refuted and isinstance(formula, Term):
            self.methods["z3"] = None
        return refuted

    def _never(self, top: PolyElement, strict: bool, walls: Walls) -> bool:
        """Whether top > 0 (or ≥ 0) nowhere within the walls."""
        if any(wall.is_ground and wall.LC < 0 for wall in walls) or (top.is_ground and top.LC < int(strict)):
            return True
        walls = frozenset(wall.primitive()[1] for wall in walls if not wall.is_ground)
        if (top, strict, walls) in self._empty:
            return True
        bounds = min(self._bounded(top, walls), key=lambda found: len(found[1]), default=None)
        if bounds is None or len(bounds[1]) > _FEW_BOUNDS:
            atoms = [terms.compare(self.field.term(wall), ">=") for wall in sorted(walls, key=str)]
            atoms.append(terms.compare(self.field.term(top), ">" if strict else ">="))
            answer = solver.ask(terms.all_of(atoms), self._left(_QUICK if bounds else 5 * _QUICK)).result
            if answer != "unknown" or bounds is None:
                self.methods["z3"] = None
                return answer == "unsat"
        self._left()
        self.methods["linear symbols at their bounds"] = None
        x, touching = bounds
        for wall in touching:
            moved = frozenset(_on(wall, x, other) for other in walls)
            if not self._never(_on(wall, x, top), strict, moved):
                return False
        self._empty.add((top, strict, walls))
        return True

    def _bounded(self, top: PolyElement, walls: Walls) -> Iterator[tuple[PolyElement, list[PolyElement]]]:
        """Each symbol that ranges over a closed interval on which top is linear, so greatest at an end."""
        degrees = [(wall, wall.degrees()) for wall in walls]
        for i, (x, degree) in enumerate(zip(self.field.ring.gens, top.degrees())):
            touching = [wall for wall, own in degrees if own[i] > 0]
            if degree == 1:
                slopes = [wall.diff(x) for wall in touching]
                if all(s.is_ground for s in slopes) and {s.LC > 0 for s in slopes} == {True, False}:
                    yield x, touching


def _on(wall: PolyElement, x: PolyElement, linear: PolyElement) -> PolyElement:
    """A positive multiple of `linear` where the wall is 0. Both are linear in x."""
    slope, own = wall.diff(x).LC, linear.diff(x)
    return (linear * slope - wall * own) * (1 if slope > 0 else -1) if own else linear


def _clauses(formula: Formula) -> list[list[Term]]:
    """Disjunctive normal form."""
    if not isinstance(formula, Term):
        return [[]] if formula else []
    if formula.op in terms.RELATIONS:
        return [[formula]]
    clauses: list[list[Term]] = [] if formula.op == "or" else [[]]
    for part in map(_clauses, formula.args):
        clauses = clauses + part if formula.op == "or" else [a + b for a, b in product(clauses, part)]
        if len(clauses) > _MOST_CLAUSES:
            raise LimitError("there are too many cases")
    return clauses
