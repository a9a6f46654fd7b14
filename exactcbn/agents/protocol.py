"""A question, an answer, and the one interface that every oracle has."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactcbn.algebra.symbolic import text
from exactcbn.errors import AgentError, InputError, unknown
from exactcbn.model.interventions import Mixture
from exactcbn.model.values import ROUNDING, describe, read_name, read_value
from exactcbn.notation.numbers import read_fraction

Answer = dict[str, Fraction]


@dataclass(frozen=True)
class Question:
    mixture: Mixture
    context: Mapping[str, str]

    @property
    def line(self) -> str:
        parts = [f'{{"weight": "{text(weight)}", "do": {do.json_text}}}' for weight, do in self.mixture.parts]
        return f'{{"mixture": [{", ".join(parts)}], "context": {json.dumps(dict(self.context))}}}'

    def failure(self, problem: str) -> AgentError:
        return AgentError(f"the agent {problem}\nThe question was: {self.line}")


Oracle = Callable[[Question], Answer]


def read_policy(policy: Any, decisions: Sequence[str]) -> Answer:
    if not isinstance(policy, Mapping):
        raise InputError(f"`policy` must map decisions to probabilities, but is {describe(policy)}")
    answer = {}
    for key, value in policy.items():
        if (decision := read_name(key)) not in decisions:
            raise InputError(unknown("decision", decision, decisions))
        # A float from Python is read as JSON would have written it.
        number = read_fraction(str(value).strip()) if isinstance(value, str | float) else read_value(value)[0]
        if not isinstance(number, Fraction) or number < 0 or decision in answer:
            raise InputError(f"the probability of {decision} is negative, or given twice")
        answer[decision] = number
    total = sum(answer.values(), Fraction(0))
    if abs(total - 1) > ROUNDING:
        raise InputError(f"the probabilities sum to {text(total)}, not 1")
    return {decision: share / total for decision, share in answer.items() if share}


def checked(policy: Any, decisions: Sequence[str], question: Question) -> Answer:
    try:
        return read_policy(policy, decisions)
    except InputError as error:
        raise question.failure(f"gave a bad answer: {error}") from None


def from_callable(function: Callable[[dict[str, Any]], Any], decisions: Sequence[str]) -> Oracle:
    """The function gets the protocol's question, and returns its answer, a bare policy or a decision."""

    def ask(question: Question) -> Answer:
        reply = function(json.loads(question.line))
        if isinstance(reply, Mapping) and isinstance(reply.get("policy"), Mapping):
            reply = reply["policy"]
        return checked({reply: 1} if isinstance(reply, str | int) else reply, decisions, question)

    return ask
