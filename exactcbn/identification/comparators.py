"""Ballast: hard settings that, mixed in, leave two decisions ahead of the rest and all but tied.

With it any agent is a comparator for that pair. Each other decision d is measured against a lottery
λ_d·first + (1 − λ_d)·second. While that lottery is at least as good as d, an answer of d can be read as
the lottery with no more regret, so ties with a third decision do no harm.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations

import networkx as nx

from exactcbn.identification.task import Payoff, Task

_ALL_PAIRS = 8
Setting = tuple[str, ...]


class Comparator:
    def __init__(self, first: int, second: int, columns: Mapping[Payoff, Setting], task: Task) -> None:
        self.first, self.second, self.columns = first, second, columns
        gaps = list(map(self.gap, columns))
        self.most, self.least = max(gaps), min(gaps)
        self.shares = [self._share(d, gaps) for d in range(len(task.decisions))]
        leads = list(zip(*map(self.leads, columns)))
        self._rivals = [d for d, row in enumerate(leads) if any(row)]
        self._rows = [gaps, [-gap for gap in gaps], *[leads[d] for d in self._rivals]]
        self._ballasts: dict[tuple[Fraction, ...], list[tuple[Fraction, Setting]] | None] = {}

    def _share(self, decision: int, gaps: list[Fraction]) -> Fraction:
        """λ of the nearest lottery, which is exact if the decision is one."""
        along = sum(gap * (p[decision] - p[self.second]) for gap, p in zip(gaps, self.columns))
        return min(max(Fraction(along) / (sum(gap * gap for gap in gaps) or 1), Fraction(0)), Fraction(1))

    def gap(self, payoff: Payoff) -> Fraction:
        return payoff[self.first] - payoff[self.second]

    def leads(self, payoff: Payoff) -> list[Fraction]:
        """How far each decision's lottery is ahead of it."""
        gap, base = self.gap(payoff), payoff[self.second]
        return [base + share * gap - own for share, own in zip(self.shares, payoff)]

    def ballast(self, gap: Fraction, deficits: Sequence[Fraction]) -> list[tuple[Fraction, Setting]] | None:
        """The least weights that add this gap, and at least these leads."""
        needs = (gap, -gap, *[deficits[d] for d in self._rivals])
        if needs not in self._ballasts:
            weights = lightest(self._rows, needs)
            settings = list(self.columns.values())
            self._ballasts[needs] = None if weights is None else [(w, settings[i]) for i, w in weights.items()]
        return self._ballasts[needs]

    @property
    def usable(self) -> bool:
        """Whether the two can tie with every rival strictly behind. Then there is ballast for any need."""
        return self.least < 0 < self.most and self.ballast(Fraction(0), [Fraction(1)] * len(self.shares)) is not None


def comparators(task: Task, context: Mapping[str, str]) -> list[Comparator]:
    """Pairs that can be optimal together in the context; of many decisions, only enough to link them all."""
    columns: dict[Payoff, Setting] = {}
    for setting, payoff in task.payoffs.items():
        if all(context.get(variable, state) == state for variable, state in zip(task.inputs, setting)):
            columns.setdefault(payoff, setting)
    found, linked = [], nx.utils.UnionFind()
    for first, second in combinations(range(len(task.decisions)), 2):
        if len(task.decisions) <= _ALL_PAIRS or linked[first] != linked[second]:
            comparator = Comparator(first, second, columns, task)
            if comparator.usable:
                found.append(comparator)
                linked.union(first, second)
    return found


def lightest(rows: Sequence[Sequence[Fraction]], needs: Sequence[Fraction]) -> dict[int, Fraction] | None:
    """Weights w ≥ 0 of least sum with rows·w ≥ needs: the dual simplex method, with Bland's rule."""
    width = len(rows[0])
    tableau = [
        {j: -value for j, value in enumerate(row) if value} | {width + i: Fraction(1)} for i, row in enumerate(rows)
    ]
    values, basis = [-need for need in needs], [width + i for i in range(len(rows))]
    costs = dict.fromkeys(range(width), Fraction(1))
    while short := [i for i, value in enumerate(values) if value < 0]:
        i = min(short, key=basis.__getitem__)
        entering = [(costs.get(j, 0) / -value, j) for j, value in tableau[i].items() if value < 0]
        if not entering:
            return None
        basis[i] = j = min(entering)[1]
        pivot = tableau[i][j]
        tableau[i], values[i] = {k: value / pivot for k, value in tableau[i].items()}, values[i] / pivot
        for other, row in enumerate([*tableau, costs]):
            if other != i and (factor := row.get(j)):
                row.update({k: row.get(k, 0) - factor * value for k, value in tableau[i].items()})
                if other < len(values):
                    values[other] -= factor * values[i]
    return {j: value for j, value in zip(basis, values) if j < width and value}
