"""Refuting a formula case by case: split abs, max and min, then push linear symbols to their bounds.

Everything here only weakens the formula, so "no solution" carries over and nothing else does.
"""

import time
from collections.abc import Iterator
from functools import lru_cache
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
            # A curved wall keeps its symbols from their bounds, and often is not needed.
            flat = frozenset(wall for wall in walls if wall.is_linear)
            if any(self._never(top, target.op == ">", w) for w in dict.fromkeys([flat, frozenset(walls)])):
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
        if any(wall.is_ground and wall.LC < 0 for wall in walls) or (top.is_ground and int(strict) > top.LC):
            return True
        walls = _essential(top, walls)
        if (top, strict, walls) in self._empty:
            return True
        bounds = min(_bounded(top, walls), key=lambda found: len(found[1]), default=None)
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
        apart = walls.difference(touching)
        for wall in touching:
            moved = apart.union(_on(wall, x, other) for other in touching)
            if not self._never(_on(wall, x, top), strict, moved):
                return False
        self._empty.add((top, strict, walls))
        return True


@lru_cache(maxsize=2**14)
def _slopes(polynomial: PolyElement) -> dict[int, PolyElement]:
    """The derivative by each symbol that occurs."""
    return {i: polynomial.diff(i) for i, degree in enumerate(polynomial.degrees()) if degree > 0}


def _essential(top: PolyElement, walls: Walls) -> Walls:
    """The walls that bear on top, with only the tightest number on each side of a symbol."""
    reached, size = set(_slopes(top)), 0
    while size < (size := len(reached)):
        reached.update(*[_slopes(wall) for wall in walls if not reached.isdisjoint(_slopes(wall))])
    kept: dict[object, PolyElement] = {}
    for wall in walls:
        if not reached.isdisjoint(_slopes(wall)):
            (x, slope), *others = _slopes(wall).items()
            side = wall if others or not slope.is_ground else (x, slope.LC > 0)
            rival = kept.setdefault(side, wall)
            if wall.const() * abs(rival.LC) < rival.const() * abs(wall.LC):
                kept[side] = wall
    return frozenset(kept.values())


def _bounded(top: PolyElement, walls: Walls) -> Iterator[tuple[int, list[PolyElement]]]:
    """Each symbol that ranges over a closed interval on which top is linear, and so greatest at an end."""
    for x, degree in enumerate(top.degrees()):
        if degree == 1:
            slopes = {wall: _slopes(wall)[x] for wall in walls if x in _slopes(wall)}
            if all(s.is_ground for s in slopes.values()) and len({s.LC > 0 for s in slopes.values()}) == 2:
                yield x, list(slopes)


def _on(wall: PolyElement, x: int, linear: PolyElement) -> PolyElement:
    """A positive multiple of `linear` where the wall is 0. Both are linear in x."""
    slope = _slopes(wall)[x].LC
    value = linear * slope - wall * _slopes(linear)[x]
    return (value if slope > 0 else -value).primitive()[1]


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
