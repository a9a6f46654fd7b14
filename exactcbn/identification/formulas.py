"""The proof's formulas, repaired: the gap is weighted by the context's probability, and σ′ sets the context."""

from fractions import Fraction

from exactcbn.algebra import terms
from exactcbn.algebra.ratios import identical
from exactcbn.algebra.symbolic import to_sympy
from exactcbn.algebra.terms import Scalar, Term
from exactcbn.identification.verification import Bound
from exactcbn.inference.domain import Domain
from exactcbn.inference.envelope import Line


def estimate(delta0: Scalar, q: Scalar) -> Scalar:
    """Q from q_crit, or Q̃ from q̃."""
    return delta0 * (1 - 1 / q)


def entry(weighted: Scalar, beta_high: Scalar, beta_low: Scalar) -> Scalar:
    """Solves Q = p·β′ + (1 − p)·β″ for p."""
    return (weighted - beta_low) / (beta_high - beta_low)


def error_bound(delta: Fraction, q_tilde: Scalar) -> Scalar:
    return delta / q_tilde


def bounds(gap: Line, delta: Fraction, domain: Domain) -> tuple[tuple[Bound, ...], bool]:
    """The ends of {q in (0, 1] : |q·Q + (1 − q)·Δ0| ≤ δ} for Δ0 > 0 ≥ Q, and whether the lower is missing."""
    delta0, weighted = gap
    has_lower = terms.compare(delta0, ">", delta)
    bounded, found = domain.possible(has_lower), []
    for side in (-1, 1) if bounded else (1,):
        free = (delta0 + side * delta) / (delta0 - weighted)
        q = terms.extreme("min", [Fraction(1), free]) if side > 0 else free
        estimated, bound = estimate(delta0, q), error_bound(delta, q)
        if isinstance(q, Term):
            # The error is N(q)/q, and |N| grows from 0 at q_crit to δ at the free end, past which q never is.
            error = (estimated - weighted) * side
            holds = identical((estimate(delta0, free) - weighted) * side, error_bound(delta, free))
        else:
            error = abs(weighted - estimated)
            holds = terms.compare(error, "<=", bound) is True
        when = domain.written([has_lower]) if side < 0 and isinstance(has_lower, Term) else None
        found.append(Bound(to_sympy(q), to_sympy(estimated), to_sympy(error), to_sympy(bound), holds, when))
    return tuple(found), not bounded
