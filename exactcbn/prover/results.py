"""What `check` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from exactcbn.algebra.symbolic import text
from exactcbn.display import Displayed
from exactcbn.model.derivation import Derivation, Step
from exactcbn.notation.names import is_name
from exactcbn.prover.kernel import Verdict
from exactcbn.reals.algebraic import Algebraic


def value_json(value: Any, name: str = "x") -> Any:
    if isinstance(value, Algebraic):
        return {"polynomial": value.polynomial(name if is_name(name) else "x"), "between": [*map(text, value.between)]}
    return text(value)


@dataclass(frozen=True)
class Link:
    """The comparison that fails at a witness, and the value of each side."""

    claim: str
    left: Any
    relation: str
    right: Any


@dataclass(frozen=True)
class CheckedStep(Displayed):
    derivation: Derivation = field(repr=False)
    step: Step
    judgement: Verdict
    link: Link | None = None
    lemmas_not_proved: tuple[str, ...] = ()
    needed: tuple[str, ...] | None = None
    needed_undecided: tuple[str, ...] = ()
    """Those of `needed` without which the step is undecided, so that it may yet be true."""

    @property
    def name(self) -> str:
        return self.step.name

    @property
    def verdict(self) -> str:
        return self.judgement.kind

    @property
    def witness(self) -> Mapping[str, Any] | None:
        return self.judgement.witness

    @property
    def ok(self) -> bool:
        return self.verdict == self.step.expect

    def to_json(self) -> dict[str, Any]:
        verdict, link = self.judgement, self.link
        optional = {
            "link": link and vars(link) | {"left": value_json(link.left), "right": value_json(link.right)},
            "term": verdict.undefined and verdict.undefined.term,
            "reason": verdict.undefined and verdict.undefined.failure,
            "clash": list(verdict.clash) if self.verdict == "vacuous" else None,
            "lemmas_not_proved": list(self.lemmas_not_proved) or None,
            "needed": None if self.needed is None else list(self.needed),
            "needed_undecided": list(self.needed_undecided) or None,
        }
        return {
            "file": self.derivation.file,
            "name": self.name,
            "verdict": self.verdict,
            "expect": self.step.expect,
            "assumptions": list(verdict.assumptions),
            "method": verdict.method,
            "witness": None if self.witness is None else {n: value_json(x, n) for n, x in self.witness.items()},
        } | {key: value for key, value in optional.items() if value is not None}


@dataclass(frozen=True)
class Report(Displayed):
    steps: tuple[CheckedStep, ...]

    @property
    def ok(self) -> bool:
        """Whether every step got the verdict that it expects."""
        return all(step.ok for step in self.steps)

    def __getitem__(self, name: str) -> CheckedStep:
        """The first step with this name."""
        return {step.name: step for step in reversed(self.steps)}[name]

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "steps": [step.to_json() for step in self.steps]}
