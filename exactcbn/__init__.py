"""An exact verifier for causal Bayesian networks with a decision and a utility.

The names here and `exactcbn.strategies` are the public API. Each is imported when it is first used,
so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactcbn.api.checking import check
    from exactcbn.api.loading import convert, load, load_derivation, load_task
    from exactcbn.api.model import Model
    from exactcbn.counterexamples.catalogue import counterexample
    from exactcbn.counterexamples.certificate import Certificate, NotFound, replay
    from exactcbn.counterexamples.conjectures import certify, falsify, witness_model
    from exactcbn.errors import AgentError, AssumptionError, InputError, LimitError
    from exactcbn.identification.recovery.result import Recovery
    from exactcbn.identification.verification import Verification
    from exactcbn.inference.decisions import Solution
    from exactcbn.inference.envelope import Switch
    from exactcbn.limits import max_factor
    from exactcbn.model.derivation import Derivation, Step
    from exactcbn.model.nodes import Chance, Decision, Policy, Utility
    from exactcbn.prover.results import Report
    from exactcbn.reals.algebraic import Algebraic
    from exactcbn.render.explaining import Explanation, explain
    from exactcbn.render.sweep_plot import plot_sweep
    from exactcbn.sweeps.running import Sweep, sweep

__version__ = "1.0.0"
_HOMES = {
    "api.checking": ["check"],
    "api.loading": ["convert", "load", "load_derivation", "load_task"],
    "api.model": ["Model"],
    "counterexamples.catalogue": ["counterexample"],
    "counterexamples.certificate": ["Certificate", "NotFound", "replay"],
    "counterexamples.conjectures": ["certify", "falsify", "witness_model"],
    "errors": ["AgentError", "AssumptionError", "InputError", "LimitError"],
    "identification.recovery.result": ["Recovery"],
    "identification.verification": ["Verification"],
    "inference.decisions": ["Solution"],
    "inference.envelope": ["Switch"],
    "limits": ["max_factor"],
    "model.derivation": ["Derivation", "Step"],
    "model.nodes": ["Chance", "Decision", "Policy", "Utility"],
    "prover.results": ["Report"],
    "reals.algebraic": ["Algebraic"],
    "render.explaining": ["Explanation", "explain"],
    "render.sweep_plot": ["plot_sweep"],
    "sweeps.running": ["Sweep", "sweep"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"exactcbn.{home}"), name)
    raise AttributeError(f"module 'exactcbn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
