"""What `verify` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from exactcbn.algebra.symbolic import text
from exactcbn.display import Displayed
from exactcbn.identification.premises import Premise
from exactcbn.model.interventions import Do
from exactcbn.notation.printer import entry_text


@dataclass(frozen=True)
class Bound:
    """The estimate of Q at one end of the range that regret δ allows, and |Q − Q̃| ≤ δ/q̃ there."""

    q_tilde: sympy.Expr
    Q_tilde: sympy.Expr
    error: sympy.Expr
    bound: sympy.Expr
    holds: bool
    when: sympy.Basic | None = None

    def to_json(self) -> dict[str, Any]:
        return {k: v if isinstance(v, bool) else text(v) for k, v in vars(self).items() if v is not None}


@dataclass(frozen=True)
class Entry:
    """One table entry, read off the switch between `decisions` along q·σ + (1 − q)·σ′."""

    variable: str
    state: str
    given: Mapping[str, str]
    path: tuple[str, ...]
    sigma: Do
    sigma_prime: Do
    context: Mapping[str, str]
    decisions: tuple[str, str]
    q_crit: sympy.Expr
    Q: sympy.Expr
    Delta0: sympy.Expr
    beta: tuple[sympy.Expr, sympy.Expr]
    """What Q would be if the variable were certain to be in `state`, and certain not to be."""
    recovered: sympy.Expr
    actual: sympy.Expr
    matches: bool
    bounds: tuple[Bound, ...]
    unbounded: bool
    """δ ≥ Δ0, so q̃ can come as close to 0 as it likes, and the error has no bound."""
    when: sympy.Basic | None = None

    @property
    def name(self) -> str:
        return entry_text(self.variable, self.state, self.given)

    @property
    def ok(self) -> bool:
        return self.matches and all(bound.holds for bound in self.bounds)

    def to_json(self) -> dict[str, Any]:
        return {key: _json(value) for key, value in vars(self).items() if value is not None}


def _json(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_json, value))
    if hasattr(value, "to_json"):
        return value.to_json()
    return text(value) if isinstance(value, sympy.Basic) else value


@dataclass(frozen=True)
class Blind:
    """A row that was not found to matter to any optimal decision."""

    variable: str
    given: Mapping[str, str]
    reason: str
    exhaustive: bool

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Verification(Displayed):
    delta: sympy.Rational
    assumptions: tuple[Premise, ...]
    entries: tuple[Entry, ...] = ()
    blind: tuple[Blind, ...] = ()

    @property
    def ok(self) -> bool:
        """Both assumptions hold, and every entry that can be seen was recovered within its bound."""
        return all(premise.holds for premise in self.assumptions) and all(entry.ok for entry in self.entries)

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok} | {key: _json(value) for key, value in vars(self).items()}
