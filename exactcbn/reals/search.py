"""Is there a point where a formula holds? Cheap and exact methods first, z3 after.

Formulas here are guarded: their truth never depends on a comparison where that is undefined. So a
comparison may be replaced by one that agrees with it wherever it is defined, such as its cleared form.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from exactcbn.algebra import terms
from exactcbn.algebra.ratios import cleared, simplified
from exactcbn.algebra.terms import Formula
from exactcbn.errors import LimitError
from exactcbn.reals import solver
from exactcbn.reals.algebraic import Point, holds_at
from exactcbn.reals.cases import Cases
from exactcbn.reals.sampling import walk
from exactcbn.reals.signs import settle

_SAMPLING_WORK = 30_000  # in terms evaluated
_FEWEST_SAMPLES, _MOST_SAMPLES = 4, 60
_GUESSES = [Fraction(1, 2), Fraction(1), Fraction(0), Fraction(-1), Fraction(2)]


@dataclass(frozen=True)
class Outcome:
    """A point; or none, with `impossible` if there can be none. `method` is what settled it, or was tried."""

    point: Point | None
    impossible: bool
    method: str


def groups(formulas: Iterable[Formula]) -> list[list[Formula]]:
    """The formulas, parted so that no two groups share a symbol."""
    import networkx as nx  # late, since it is slow to import

    named = [(formula, terms.variables(formula)) for formula in formulas]
    joined = nx.utils.UnionFind()
    for _, names in named:
        joined.union(*names)
    found: dict[object, list[Formula]] = {}
    for formula, names in named:
        found.setdefault(joined[names[0]] if names else None, []).append(formula)
    return list(found.values())


def find_model(known: Formula, deadline: float) -> Outcome:
    point, doubt = Point(), None
    for group in groups(terms.conjuncts(known)):
        part = terms.all_of(group)
        names = terms.variables(part)
        guesses = (Point(dict.fromkeys(names, value)) for value in (Fraction(1, len(names) + 1), *_GUESSES))
        found = next((guess for guess in guesses if holds_at(part, guess)), None)
        outcome = Outcome(found, False, "") if found is not None else search(True, part, {}, deadline)
        if outcome.impossible:
            return outcome
        doubt = outcome if outcome.point is None else doubt
        point |= outcome.point or {}
    return doubt or Outcome(point, False, "exact evaluation")


def search(known: Formula, goal: Formula, model: Point, deadline: float, lemmas: Formula = True) -> Outcome:
    """Look for a point of `known` and `goal`. `model` is a point of `known`; `lemmas` hold everywhere."""
    start = Point.fromkeys(terms.variables(goal, lemmas), Fraction(1)) | model
    budget, whole = deadline - time.monotonic(), terms.all_of([known, goal])
    lemmas = settle(known, lemmas)
    rest = settle(terms.all_of([known, lemmas]), goal)
    if rest is False:
        return Outcome(None, True, "exact arithmetic" if goal is False else "the signs of sums and products")
    wanted = set(terms.variables(rest))
    near = [g for g in groups(terms.conjuncts(known)) if not wanted.isdisjoint(terms.variables(*g))]
    known = terms.all_of(part for group in near for part in group)
    count = min(_MOST_SAMPLES, _FEWEST_SAMPLES + _SAMPLING_WORK // (1 + len(terms.parts_of(known, rest))))
    points = walk(known, terms.variables(known, rest), start, deadline - budget * 3 / 4)
    for first, number in ((True, _FEWEST_SAMPLES), (False, count - _FEWEST_SAMPLES)):
        for point in islice(points, number):
            if holds_at(rest, point) and holds_at(whole, point):
                return Outcome(point, False, "exact sampling")
        if first and (rest := simplified(rest, deadline - budget / 3)) is False:
            return Outcome(None, True, "an identity of rational functions")
    tried = ["signs", "identities", "exact sampling"]
    if lemmas is not True:
        if solver.ask(terms.all_of([known, lemmas, rest]), budget / 10, linear=True).result == "unsat":
            return Outcome(None, True, "linear arithmetic from the lemmas")
        tried.append("the lemmas")
    raw = terms.all_of([known, rest])
    forms = list(dict.fromkeys([cleared(raw, time.monotonic() + budget / 10), raw]))
    if lemmas is not True:
        forms.append(terms.all_of([lemmas, raw]))

    def by_z3(seconds: float) -> Outcome | None:
        for form in forms:
            answer = solver.ask(form, min(seconds, deadline - time.monotonic()))
            if answer.result == "unsat":
                return Outcome(None, True, "z3")
            if answer.result == "sat" and holds_at(whole, start | answer.point):
                return Outcome(start | answer.point, False, "z3")
        return None

    if outcome := by_z3(min(budget / 10, 1) / len(forms)):
        return outcome
    with suppress(LimitError):
        cases = Cases(known, rest, deadline - (deadline - time.monotonic()) * 2 / 5)
        if cases.impossible():
            return Outcome(None, True, ", ".join(cases.methods) or "clearing denominators")
    return by_z3((deadline - time.monotonic()) / len(forms)) or Outcome(None, False, ", ".join([*tried, "cases", "z3"]))
