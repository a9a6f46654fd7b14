"""A derivation: a diagram, perhaps with no nodes, and the steps that are claimed of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from exactcbn.errors import InputError, unknown
from exactcbn.model.diagram import Diagram
from exactcbn.model.values import describe, read_name, read_names

VERDICTS = ("proved", "refuted", "undefined", "vacuous", "undecided")


@dataclass(frozen=True)
class Step:
    """A claim, with its own further assumptions and the earlier steps that it uses as lemmas."""

    name: str
    claim: str
    assume: Sequence[str] = ()
    using: Sequence[str] = ()
    expect: str = "proved"
    note: str = ""

    def __post_init__(self) -> None:
        assume, using = ((x,) if isinstance(x, str) else x for x in (self.assume, self.using))
        if not isinstance(assume, Sequence):
            raise InputError(f"assume: expected a list of formulas, but found {describe(assume)}")
        vars(self).update(name=read_name(self.name), assume=tuple(assume), using=read_names(using, "using"))
        texts = [("claim", self.claim), ("expect", self.expect), ("note", self.note)]
        for key, value in texts + [("assume", formula) for formula in self.assume]:
            if not isinstance(value, str):
                raise InputError(f"{key}: expected text in quotes, but found {describe(value)}")
        if self.expect not in VERDICTS:
            raise InputError(f"expect: {unknown('verdict', self.expect, VERDICTS)}")


@dataclass(frozen=True)
class Derivation:
    """`file` is how reports and errors name it."""

    model: Diagram
    steps: Sequence[Step]
    file: str = ""

    def __post_init__(self) -> None:
        vars(self)["steps"] = tuple(self.steps)
        earlier: list[str] = []
        for step in self.steps:
            if step.name in earlier:
                raise InputError(f"step {step.name!r}: that name is used twice")
            for lemma in step.using:
                if lemma not in earlier:
                    raise InputError(f"step {step.name!r}, using: {unknown('earlier step', lemma, earlier)}")
            earlier.append(step.name)
