"""The tables known so far, and the search through them for the strongest route.

The search is complete. If a variable has an effect under any intervention, it has one along a single
path on which no variable feels an earlier one except through its predecessor: where one does, the
shortcut is a path too. So a search that runs dry shows that the row cannot be seen.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from heapq import heappop, heappush
from itertools import combinations, count, product
from typing import Any, NamedTuple

import networkx as nx

from exactcbn.identification.routes import Ending, Route, Sides, Stage, endings
from exactcbn.identification.task import Task

_MOST_STEPS = 100_000
Interval = tuple[Fraction, Fraction]
Row = tuple[Interval, ...]
Boxes = dict[str, tuple[str, ...]]
"""One state for a variable that is held, and two for one on the path."""


def disjoint(a: Row, b: Row) -> bool:
    return any(x[1] < y[0] or y[1] < x[0] for x, y in zip(a, b))


class Link(NamedTuple):
    """Two states of a parent that give its child different rows."""

    gain: Fraction
    high: str
    low: str
    sides: Sides
    favoured: tuple[str, ...]


class Found(NamedTuple):
    route: Route | None
    exhaustive: bool


@dataclass
class _Outlook:
    """What lies downstream of one variable."""

    best: Fraction
    """No route from here gains more."""
    relevant: int
    """A bit for each variable that can stand beside a route from here, or on it."""
    routes: dict[Any, Found] = field(default_factory=dict)


class Atlas:
    def __init__(self, task: Task) -> None:
        self.task, self.endings = task, endings(task)
        self.graph = nx.DiGraph()
        self.graph.add_nodes_from(task.states)
        self.tables: dict[str, tuple[tuple[str, ...], dict[tuple[str, ...], Row]]] = {}
        self._bits = {variable: 1 << i for i, variable in enumerate(task.states)}
        self._links: dict[tuple[str, str], list[Link]] = {}
        self._outlooks: dict[str, _Outlook] = {}

    def record(self, variable: str, parents: tuple[str, ...], rows: dict[tuple[str, ...], Row]) -> None:
        if self.tables.get(variable) != (parents, rows):
            self.tables[variable] = parents, rows
            self.graph.add_edges_from((parent, variable) for parent in parents)
            for parent in parents:
                self._links.pop((parent, variable), None)
            for ancestor in nx.ancestors(self.graph, variable):
                self._outlooks.pop(ancestor, None)

    def row(self, variable: str, setting: Mapping[str, str]) -> Row | None:
        parents, rows = self.tables[variable]
        return rows.get(tuple([setting[parent] for parent in parents]))

    def links(self, parent: str, child: str) -> list[Link]:
        if (parent, child) not in self._links:
            self._links[parent, child] = sorted(self._all_links(parent, child), key=lambda link: -link.gain)
        return self._links[parent, child]

    def _all_links(self, parent: str, child: str) -> Iterator[Link]:
        (parents, rows), states = self.tables[child], self.task.states[child]
        alike: dict[Sides, list[tuple[str, Row]]] = {}
        for key, row in rows.items():
            sides = tuple(pair for pair in zip(parents, key) if pair[0] != parent)
            alike.setdefault(sides, []).append((key[parents.index(parent)], row))
        for sides, members in alike.items():
            for (high, a), (low, b) in combinations(members, 2):
                margins = {state: x[0] - y[1] for state, x, y in zip(states, a, b) if x[0] > y[1]}
                if margins:
                    yield Link(sum(margins.values(), Fraction(0)), high, low, sides, tuple(margins))

    def _outlook(self, start: str) -> _Outlook:
        pending = [start]
        while pending:
            variable = pending.pop()
            if variable in self._outlooks:
                continue
            children = list(self.graph.successors(variable))
            if waiting := [child for child in children if child not in self._outlooks]:
                pending += [variable, *waiting]
                continue
            own = self.endings.get(variable)
            outlook = _Outlook(own[0].gain if own else Fraction(0), self._mask(self.task.inputs if own else ()))
            for child in children:
                if links := self.links(variable, child):
                    outlook.best = max(outlook.best, links[0].gain * self._outlooks[child].best)
                    outlook.relevant |= self._outlooks[child].relevant | self._mask((child, *self.tables[child][0]))
            self._outlooks[variable] = outlook
        return self._outlooks[start]

    def _mask(self, variables: tuple[str, ...]) -> int:
        return sum(map(self._bits.__getitem__, variables))

    def _projected(self, variable: str, boxes: Boxes) -> Boxes:
        relevant = self._outlook(variable).relevant
        return {name: box for name, box in boxes.items() if relevant & self._bits[name]}

    def route(self, variable: str, held: Mapping[str, str]) -> Found:
        """The strongest route from the variable that leaves `held` as it is."""
        boxes = self._projected(variable, {name: (state,) for name, state in held.items()})
        known, key = self._outlook(variable).routes, frozenset(boxes.items())
        if key not in known:
            known[key] = self._search(variable, boxes)
        return known[key]

    def _search(self, start: str, boxes: Boxes) -> Found:
        """A*, over a variable and what is fixed that can still matter. Options are taken lazily, best first."""
        heap: list[Any] = []
        closed, order = set(), count()

        def offer(state: Any, child: str | None, options: list[Any], i: int) -> None:
            if i < len(options) and (ahead := self._outlook(child).best if child else 1):
                # Among equals the newest goes first, so that a tie is followed to its end.
                heappush(heap, (-state[2] * options[i].gain * ahead, -next(order), state, child, options, i))

        def enter(variable: str, boxes: Boxes, transfer: Fraction, trail: Any) -> None:
            if (key := (variable, frozenset(boxes.items()))) not in closed:
                closed.add(key)
                state = variable, boxes, transfer, trail
                for child in self.graph.successors(variable):
                    if child not in boxes:
                        offer(state, child, self.links(variable, child), 0)
                offer(state, None, self.endings.get(variable, []), 0)

        enter(start, boxes, Fraction(1), None)
        for _ in range(_MOST_STEPS):
            if not heap:
                return Found(None, True)
            _, _, state, child, options, i = heappop(heap)
            (variable, boxes, transfer, trail), option = state, options[i]
            offer(state, child, options, i + 1)
            if all(boxes.get(name, (side,))[0] == side for name, side in option.sides) and self._undisturbed(
                variable, child, option, boxes
            ):
                trail = (trail, variable, option)
                if child is None:
                    return Found(_assembled(trail, transfer), True)
                wider = {name: (side,) for name, side in option.sides} | boxes | {variable: (option.high, option.low)}
                enter(child, self._projected(child, wider), transfer * option.gain, trail)
        return Found(None, False)

    def _undisturbed(self, variable: str, child: str | None, option: Any, boxes: Boxes) -> bool:
        """Whether the step is the same for both states of each earlier variable on the path."""
        loose = [name for name, _ in option.sides if len(boxes.get(name, ())) > 1]
        if not loose:
            return True
        for state in (option.high,) if child is None and option.observed else (option.high, option.low):
            base = dict(option.sides) | {variable: state}
            settings = [base | dict(zip(loose, states)) for states in product(*[boxes[name] for name in loose])]
            if child is None:
                if len({option.comparator.gap(self.task.payoff(setting)) for setting in settings}) > 1:
                    return False
                continue
            first, *rows = [self.row(child, setting) for setting in settings]
            if any(row is None or first is None or disjoint(row, first) for row in rows):
                return False
        return True

    def is_open(self, route: Route, changes: Mapping[str, str]) -> bool:
        """Whether the route still has some effect with these variables held otherwise."""
        setting = {**route.held, **changes, **{stage.variable: stage.high for stage in route.stages}}
        for before, stage in zip(route.stages, route.stages[1:]):
            if not changes.keys().isdisjoint(self.tables[stage.variable][0]):
                if not setting.keys() >= set(self.tables[stage.variable][0]):
                    return False
                rows = [self.row(stage.variable, setting | {before.variable: s}) for s in (before.high, before.low)]
                states = self.task.states[stage.variable]
                masses = [row and sum(x[0] for s, x in zip(states, row) if s in stage.favoured) for row in rows]
                if None in masses or masses[0] == masses[1]:
                    return False
        ending, last = route.ending, route.stages[-1].variable
        high, low = (ending.comparator.gap(self.task.payoff(setting | {last: s})) for s in (ending.high, ending.low))
        return high != (0 if ending.observed else low)


def _assembled(trail: Any, transfer: Fraction) -> Route:
    steps: list[tuple[str, Link | Ending]] = []
    while trail:
        trail, variable, option = trail
        steps.append((variable, option))
    steps.reverse()
    favoured = [(), *[option.favoured for _, option in steps if isinstance(option, Link)]]
    stages = tuple(Stage(v, option.high, option.low, own) for (v, option), own in zip(steps, favoured))
    on_path, ending = dict(steps), steps[-1][1]
    assert isinstance(ending, Ending)
    held = {name: side for _, option in steps for name, side in option.sides if name not in on_path}
    return Route(stages, held, ending, transfer)
