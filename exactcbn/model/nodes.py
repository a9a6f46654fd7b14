"""The parts of a model, as a user writes them. A diagram checks them against each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from exactcbn.errors import InputError, located
from exactcbn.model.values import State, read_name, read_names


@dataclass(frozen=True, init=False)
class Node:
    """In a model, `table` maps each tuple of the parents' states to its row, or is None if generic."""

    kind: ClassVar[str]
    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Any

    def _fill(self, name: str, states: Iterable[State] | None, parents: Iterable[str], table: Any) -> None:
        vars(self)["name"] = read_name(name)
        with located(self.place):
            listed = () if states is None else read_names(states, "states")
            vars(self).update(states=listed, parents=read_names(parents, "parents"), table=table)
            if states is not None and not listed:
                raise InputError("states: there must be at least one")

    @property
    def place(self) -> str:
        return f"{self.kind}.{self.name}"

    def _with(self, **changes: Any) -> Self:
        node = object.__new__(type(self))
        vars(node).update(vars(self), **changes)
        return node


class Chance(Node):
    """A chance node. `table` is nested by the parents' states, or keyed by tuples of them."""

    kind = "chance"

    def __init__(self, name: str, states: Iterable[State], *, parents: Iterable[str] = (), table: Any = None) -> None:
        self._fill(name, () if states is None else states, parents, table)


class Decision(Node):
    """A decision. Its parents are what the agent observes."""

    kind = "decision"

    def __init__(self, name: str, states: Iterable[State], *, parents: Iterable[str] = ()) -> None:
        self._fill(name, () if states is None else states, parents, None)


class Utility(Node):
    """A utility node, with one value for each state of its parents. Several add up."""

    kind = "utility"

    def __init__(self, name: str, *, parents: Iterable[str] = (), table: Any = None) -> None:
        self._fill(name, None, parents, table)


class Policy(Node):
    """A policy. By default it is for the only decision, and reads all of that decision's parents."""

    kind = "policy"
    decision: str | None
    reads_all: bool

    def __init__(
        self, name: str, *, parents: Iterable[str] | None = None, table: Any = None, decision: str | None = None
    ) -> None:
        self._fill(name, None, () if parents is None else parents, table)
        vars(self).update(decision=None if decision is None else read_name(decision), reads_all=parents is None)
