"""The only place where a verdict is made.

A verdict that shows a point has evaluated it exactly here. `proved` and `vacuous` rest on `reals.search`.
"""

import time
from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from exactcbn.algebra import terms
from exactcbn.algebra.lowering import Requirement
from exactcbn.algebra.symbolic import to_sympy
from exactcbn.algebra.terms import Formula, Scalar
from exactcbn.reals.algebraic import Point, holds_at, value_at
from exactcbn.reals.sampling import shrink
from exactcbn.reals.search import Outcome, find_model, search

_SEAL = object()
_TIDYING_SECONDS = 2


@dataclass(frozen=True)
class Obligation:
    """For all values where `background` and the assumptions hold, the claim is defined and true."""

    assumptions: Mapping[str, Formula]
    background: Formula
    claim: Formula
    requirements: tuple[Requirement, ...]
    unknowns: Mapping[str, Scalar]

    @property
    def known(self) -> Formula:
        return terms.all_of([*self.assumptions.values(), self.background])

    @property
    def defined(self) -> Formula:
        return terms.all_of(requirement.met for requirement in self.requirements)


@dataclass(frozen=True)
class Verdict:
    """`witness` maps each symbol and generic entry to a Rational or an Algebraic. Only `check` makes these."""

    seal: InitVar[object]
    kind: str
    assumptions: tuple[str, ...]
    method: str
    witness: Mapping[str, Any] | None = None
    undefined: Requirement | None = None
    clash: tuple[str, ...] = ()
    _point: Point | None = field(default=None, repr=False, compare=False)
    _theorem: Formula = field(default=True, repr=False, compare=False)

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the checker makes a verdict")


def undecided(assumptions: tuple[str, ...], reason: str) -> Verdict:
    return Verdict(_SEAL, "undecided", assumptions, reason)


def judge(obligation: Obligation, lemmas: list[Verdict], seconds: float) -> Verdict:
    deadline, names = time.monotonic() + seconds, tuple(obligation.assumptions)
    known, defined = obligation.known, obligation.defined
    start = find_model(known, deadline)
    if start.impossible:
        return Verdict(_SEAL, "vacuous", names, start.method, clash=_clash(obligation, deadline))
    if start.point is None:
        return undecided(names, f"found no values that satisfy the assumptions, nor a clash; tried {start.method}")
    theorems = terms.all_of(lemma._theorem for lemma in lemmas)  # True unless the lemma was proved
    holes, false = terms.negate(defined), terms.all_of([defined, terms.negate(obligation.claim)])
    hole = search(known, holes, start.point, time.monotonic() + seconds / 4, theorems)
    refutation = search(known, false, start.point, deadline, theorems)
    if refutation.point is not None:
        return _witnessed("refuted", obligation, false, refutation)
    if hole.point is None and not hole.impossible:
        hole = search(known, holes, start.point, deadline, theorems)
    if hole.point is not None:
        doubt = "" if refutation.impossible else "; the search for a refutation ran out of time"
        return _witnessed("undefined", obligation, holes, Outcome(hole.point, False, hole.method + doubt))
    if hole.impossible and refutation.impossible:
        theorem = terms.any_of([terms.negate(known), terms.all_of([defined, obligation.claim])])
        return Verdict(_SEAL, "proved", names, refutation.method, _theorem=theorem)
    if refutation.impossible:
        return undecided(names, f"true wherever it is defined, but to show it defined, tried {hole.method}")
    return undecided(names, f"tried {refutation.method}")


def _witnessed(kind: str, obligation: Obligation, goal: Formula, found: Outcome) -> Verdict:
    wanted, names = terms.all_of([obligation.known, goal]), tuple(obligation.assumptions)
    point = Point.fromkeys(terms.variables(*obligation.unknowns.values()), Fraction(0)) | (found.point or {})
    point = shrink(wanted, point, time.monotonic() + _TIDYING_SECONDS)
    failed = [need for need in obligation.requirements if not holds_at(need.met, point)]
    shown = bool(failed) if kind == "undefined" else not failed and not holds_at(obligation.claim, point)
    if not (shown and holds_at(obligation.known, point)):
        return undecided(names, f"a witness from {found.method} failed its exact check")
    values = {name: value_at(value, point) for name, value in obligation.unknowns.items()}
    witness = MappingProxyType({name: to_sympy(x) if isinstance(x, Fraction) else x for name, x in values.items()})
    return Verdict(_SEAL, kind, names, found.method, witness, failed[0] if failed else None, _point=point)


def _clash(obligation: Obligation, deadline: float) -> tuple[str, ...]:
    """Assumptions that cannot hold together, none of them spare as far as time allows."""
    kept = dict(obligation.assumptions)
    for name in obligation.assumptions:
        others = {other: formula for other, formula in kept.items() if other != name}
        limit = min(deadline, time.monotonic() + _TIDYING_SECONDS)
        if find_model(terms.all_of([*others.values(), obligation.background]), limit).impossible:
            kept = others
    return tuple(kept)
