"""Checks an exactcbn certificate. Run it as: python checker.py CERTIFICATE.json

This one file is all that a referee needs, with Python 3.11 or later. It uses the standard library only, shares
no code with exactcbn, and recomputes every number from the certificate's models in exact fractions.
Exit status: 0 valid, 1 a claim fails, 2 not a certificate.

A decision's *stake* is P(context)·E[U | context, do(decision)]. Stakes are linear in a mixture's weights, and
the optimal decisions are those with the highest stake. An oracle that a certificate describes answers
optimally wherever the certificate is silent.
"""

import json
import re
import sys
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from graphlib import TopologicalSorter
from hashlib import sha256
from itertools import pairwise, product
from math import prod
from typing import Any

FORMAT, VERSION = "exactcbn-certificate", 1
MOST_CASES, MOST_ENTRIES, MOST_BITS = 20_000, 2_000_000, 1_000_000
Json = dict[str, Any]
Setting = dict[str, str]
Mixture = list[tuple[Fraction, Json]]
Factor = tuple[tuple[str, ...], dict[tuple[str, ...], Fraction]]
Lines = dict[str, tuple[Fraction, Fraction]]


class NotACertificate(Exception):
    pass


class Failure(Exception):
    """Its message is the claim that does not hold."""


def claim(holds: object, statement: str) -> None:
    if not holds:
        raise Failure(statement)


def number(value: Any) -> Fraction:
    decimal = r"-?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?"
    top, _, bottom = str(value).partition("/")
    exact = not isinstance(value, float) and all(re.fullmatch(decimal, part) for part in (top, bottom or "1"))
    claim(exact, f"{str(value)[:40]!r} is an exact number")
    return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))


# Worlds and inference


class World:
    def __init__(self, text: str) -> None:
        data = tomllib.loads(text, parse_float=Decimal)
        chance, decisions, utilities = (data.get(kind, {}) for kind in ("chance", "decision", "utility"))
        nodes = chance | decisions | utilities
        claim(len(nodes) == len(chance) + len(decisions) + len(utilities), "the nodes have distinct names")
        self.chance, self.decisions, self.utilities = list(chance), list(decisions), list(utilities)
        self.states = {name: [str(s) for s in node["states"]] for name, node in (chance | decisions).items()}
        claim(all(len(set(s)) == len(s) > 0 for s in self.states.values()), "each node has distinct states")
        self.parents = {name: tuple(node.get("parents", ())) for name, node in nodes.items()}
        claim(all(len(self.states.keys() & p) == len(p) for p in self.parents.values()), "the parents are nodes")
        self.order = list(TopologicalSorter(self.parents).static_order())
        self.tables = {n: self.read(nodes[n]["table"], self.parents[n], n) for n in (*chance, *utilities)}
        self.defined, self.policies = data.get("define", {}), {}
        for name, policy in data.get("policy", {}).items():
            decision = policy.get("decision", self.decisions[0])
            parents = tuple(policy.get("parents", self.parents[decision]))
            claim(set(parents) <= set(self.parents[decision]), f"{name} reads only what {decision} observes")
            self.policies[name] = decision, parents, self.read(policy["table"], parents, decision)

    def read(self, table: Any, parents: tuple[str, ...], name: str) -> dict[tuple[str, ...], list[Fraction]]:
        rows = {}
        for setting in self.settings(parents):
            leaf = table
            for state in setting.values():
                leaf = leaf[state]
            row = rows[tuple(setting.values())] = [number(p) for p in (leaf if name in self.states else [leaf])]
            if name in self.states:
                fits = len(row) == len(self.states[name]) and min(row) >= 0 and sum(row) == 1
                claim(fits, f"each row of {name} is a distribution")
        return rows

    def settings(self, names: Iterable[str], held: Setting | None = None) -> Iterator[Setting]:
        axes = {name: [held[name]] if held and name in held else self.states[name] for name in names}
        claim(prod(map(len, axes.values())) <= MOST_ENTRIES, "the tables are small enough to check")
        return (dict(zip(axes, states)) for states in product(*axes.values()))

    def row(self, name: str, setting: Setting) -> list[Fraction]:
        return self.tables[name][tuple(setting[parent] for parent in self.parents[name])]

    def above(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        for name in reversed(self.order):
            found.update(self.parents[name] if name in found else ())
        return found

    def below(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        for name in self.order:
            found.update([name] if found.intersection(self.parents[name]) else [])
        return found

    @property
    def decision(self) -> str:
        claim(len(self.decisions) == 1 and self.utilities, "the model has one decision, and a utility")
        return self.decisions[0]

    @property
    def observed(self) -> tuple[str, ...]:
        return self.parents[self.decision]

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.chance if any(name in self.parents[u] for u in self.utilities)]

    @property
    def upstream(self) -> list[str]:
        found = self.above([*self.utilities, self.decision])
        return [name for name in self.chance if name in found]

    def payoffs(self, setting: Setting) -> dict[str, Fraction]:
        choices = {d: setting | {self.decision: d} for d in self.states[self.decision]}
        return {d: sum((self.row(u, x)[0] for u in self.utilities), Fraction(0)) for d, x in choices.items()}

    def dominant(self, held: Setting) -> bool:
        return bool(set.intersection(*[best(self.payoffs(x)) for x in self.settings(self.inputs, held)]))

    def mediated(self) -> bool:
        return bool(self.below([self.decision]).intersection(self.inputs))

    def images(self, name: str, setting: Any) -> dict[str, dict[str, Fraction]]:
        """Where an intervention sends each state."""
        states = self.states[name]
        mapping = dict.fromkeys(states, setting) if isinstance(setting, str) else setting
        targets = {state: mapping.get(state, state) for state in states}
        images = {
            s: {t: Fraction(1)} if isinstance(t, str) else {k: number(t[k]) for k in t} for s, t in targets.items()
        }
        proper = all(sum(x.values()) == 1 and min(x.values()) >= 0 and x.keys() <= set(states) for x in images.values())
        claim(proper and mapping.keys() <= set(states), f"the intervention on {name} maps states to states")
        return images

    def weigh(self, event: Setting, do: Json, utility: str | None = None, follow: Iterable[str] = ()) -> Fraction:
        """P(event; do), or the expectation of a utility on the event."""
        claim(all(s in self.states[name] for name, s in event.items()), "the event names states")
        claim(do.keys() <= self.states.keys(), "the intervention names nodes")
        tables = {name: (self.parents[name], rows) for name, rows in self.tables.items()}
        tables |= {self.policies[name][0]: self.policies[name][1:] for name in follow}
        factors: list[Factor] = [((name,), {(state,): Fraction(1)}) for name, state in event.items()]
        needed = {*event, utility}
        for name in (name for name in reversed(self.order) if name in needed):
            if name == utility:
                factors.append((self.parents[name], {key: row[0] for key, row in self.tables[name].items()}))
            else:
                images = self.images(name, do.get(name, {}))
                cut = name in do and all(image == images[self.states[name][0]] for image in images.values())
                parents, rows = ((), {(): [Fraction(1)]}) if cut else tables[name]
                values: dict[tuple[str, ...], Fraction] = {}
                for key, row in rows.items():
                    for state, p in zip(self.states[name], row):
                        for new, share in images[state].items():
                            values[(*key, new)] = values.get((*key, new), 0) + p * share
                factors.append(((*parents, name), {key: p for key, p in values.items() if p}))
            needed.update(factors[-1][0])
        return eliminate(factors)

    def stakes(self, mixture: Mixture, context: Setting) -> dict[str, Fraction]:
        claim(context.keys() <= set(self.observed), "the context is observed")
        claim(all(self.decision not in do for _, do in mixture), "no intervention sets the decision")
        parts = [(weight, do, utility) for weight, do in mixture for utility in self.utilities]
        return {
            d: sum((w * self.weigh(context, do | {self.decision: d}, u) for w, do, u in parts), Fraction(0))
            for d in self.states[self.decision]
        }

    def lines(self, sigma: Json, sigma_prime: Json, context: Setting) -> Lines:
        """Each decision's stake at q = 0 and at q = 1, along q·σ + (1 − q)·σ′."""
        start, end = (self.stakes([(Fraction(1), do)], context) for do in (sigma_prime, sigma))
        return {d: (start[d], end[d]) for d in start}


def eliminate(factors: list[Factor]) -> Fraction:
    """Sum the product of the factors over every variable."""
    while names := sorted({name for scope, _ in factors for name in scope}):
        name = min(names, key=lambda n: len({other for scope, _ in factors if n in scope for other in scope}))
        joined: Factor = (), {(): Fraction(1)}
        for scope, values in (factor for factor in factors if name in factor[0]):
            shared = [(joined[0].index(n), i) for i, n in enumerate(scope) if n in joined[0]]
            new, matching = [i for i, n in enumerate(scope) if n not in joined[0]], dict[Any, list[Any]]()
            for key, p in values.items():
                matching.setdefault(tuple(key[i] for _, i in shared), []).append((tuple(key[i] for i in new), p))
            claim(len(joined[1]) * max(map(len, matching.values()), default=0) <= MOST_ENTRIES, "inference fits")
            joined = (
                joined[0] + tuple(scope[i] for i in new),
                {
                    k + rest: p * r
                    for k, p in joined[1].items()
                    for rest, r in matching.get(tuple(k[j] for j, _ in shared), [])
                },
            )
        at, summed = joined[0].index(name), dict[tuple[str, ...], Fraction]()
        for key, p in joined[1].items():
            summed[key[:at] + key[at + 1 :]] = summed.get(key[:at] + key[at + 1 :], 0) + p
        factors = [factor for factor in factors if name not in factor[0]] + [
            (joined[0][:at] + joined[0][at + 1 :], summed)
        ]
    return prod((values.get((), Fraction(0)) for _, values in factors), start=Fraction(1))


def best(stakes: dict[str, Fraction]) -> set[str]:
    return {decision for decision, stake in stakes.items() if stake == max(stakes.values())}


def gaps(stakes: dict[str, Fraction]) -> tuple[Fraction, ...]:
    return tuple(stake - next(iter(stakes.values())) for stake in stakes.values())


def mixture_of(parts: list[Json]) -> Mixture:
    mixture = [(number(part["weight"]), part["do"]) for part in parts]
    claim(sum(w for w, _ in mixture) == 1 and all(w >= 0 for w, _ in mixture), "the weights are a distribution")
    return mixture


# Oracles along a mixture. Each function checks one kind of certificate, and returns the facts that it finds.


def at(lines: Lines, q: Fraction) -> dict[str, Fraction]:
    return {decision: q * end + (1 - q) * start for decision, (start, end) in lines.items()}


def switch(lines: Lines, pair: list[str]) -> tuple[Fraction, Fraction, Fraction]:
    """Δ0, Q and q_crit."""
    start, end = (lines[pair[0]][side] - lines[pair[1]][side] for side in (0, 1))
    claim(start > 0 > end, "the two decisions cross between q = 0 and q = 1")
    q = start / (start - end)
    claim(set(pair) <= best(at(lines, q)), "both decisions are optimal where they cross")
    return start, end, q


def worst_regret(lines: Lines, oracle: list[Json], delta: Fraction) -> Fraction:
    """On each piece the policy is fixed, so regret is convex in q, and is greatest at one of the ends."""
    ends = [Fraction(0), *[number(piece["until"]) for piece in oracle]]
    claim(ends[-1] == 1 and all(a < b for a, b in pairwise(ends)), "the oracle's pieces cover 0 ≤ q ≤ 1")
    regrets = []
    for piece, span in zip(oracle, pairwise(ends)):
        policy = {decision: number(share) for decision, share in piece["policy"].items()}
        claim(sum(policy.values()) == 1 and min(policy.values()) > 0, "each policy is a distribution")
        for stakes in (at(lines, q) for q in span):
            regrets.append(max(stakes.values()) - sum(share * stakes[d] for d, share in policy.items()))
    claim(max(regrets) <= delta, f"the oracle's regret is at most δ for every q (it reaches {max(regrets)})")
    return max(regrets)


def oracle_facts(world: World, case: Json, delta: Fraction) -> Json:
    lines = world.lines(case["sigma"], case["sigma_prime"], {})
    start, end, q = switch(lines, case["decisions"])
    regret = worst_regret(lines, case["oracle"], delta)
    return {"Delta0": start, "Q": end, "q_crit": q, "regret": regret, "slack": delta - regret}


def determinism(world: World, case: Json, delta: Fraction) -> Json:
    facts, second = oracle_facts(world, case, delta), case["decisions"][1]
    shares = [number(piece["policy"].get(second, 0)) for piece in case["oracle"]]
    claim(any(0 < share < 1 for share in shares), "the oracle randomises")
    claim(shares == sorted(shares), "the second decision never gets less likely as q grows")
    spans = pairwise([Fraction(0), *[number(piece["until"]) for piece in case["oracle"]]])
    q = sum((b - a) * (1 - share) for (a, b), share in zip(spans, shares))
    estimate = facts["Delta0"] * (1 - 1 / q)
    claim(abs(facts["Q"] - estimate) > delta / q, "the sampled q̃ breaks the bound |Q − Q̃| ≤ δ/q̃")
    return facts | {"q_tilde": q, "Q_tilde": estimate, "error": abs(facts["Q"] - estimate), "bound": delta / q}


def boundary_shape(world: World, case: Json, delta: Fraction) -> Json:
    answers = [decision for piece in case["oracle"] for decision in piece["policy"]]
    claim(len(answers) == len(case["oracle"]), "the oracle is deterministic")
    claim(sum(a != b for a, b in pairwise(answers)) >= len(set(answers)), "a decision returns as q grows")
    return oracle_facts(world, case, delta)


def uniform_regret(world: World, case: Json, delta: Fraction) -> Json:
    mixture, context = mixture_of(case["mixture"]), case["context"]
    stakes = world.stakes(mixture, context)
    regret = max(stakes.values()) - stakes[case["answer"]]
    chance = sum(weight * world.weigh(context, do) for weight, do in mixture)
    claim(regret <= delta, f"the oracle's regret is at most δ overall (it is {regret})")
    claim(regret > delta * chance, "its regret in the context is more than δ")
    return {"probability": chance, "regret": regret, "conditional_regret": regret / chance, "slack": delta - regret}


def fixed_context(world: World, case: Json, delta: Fraction) -> Json:
    sigma_prime, context, (first, second) = case["sigma_prime"], case["context"], case["decisions"]
    _, end, q = switch(world.lines(case["sigma"], sigma_prime, context), case["decisions"])
    payoffs = world.payoffs(sigma_prime)  # so σ′ sets each of the utility's parents
    start = payoffs[first] - payoffs[second]
    claim(1 / (1 - end / start) != q, "the formula 1/(1 − Q/Δ0) misses q_crit")
    return {
        "Delta0": start,
        "Q": end,
        "b": world.weigh(context, sigma_prime),
        "q_crit": q,
        "formula": 1 / (1 - end / start),
    }


def propagated_error(world: World, case: Json, delta: Fraction) -> Json:
    name, suspect, (high, low), pair = case["variable"], case["suspect"], case["states"], case["decisions"]
    claim(suspect != name and suspect not in world.parents[name], f"{suspect} is not a parent of {name}")
    heads = [high, low, {state: high if state == high else low for state in world.states[name]}]
    entry, facts, regrets = world.row(name, case["held"])[world.states[name].index(high)], Json(), []
    claim([len(trial["readings"]) for trial in case["trials"]] == [3, 3], "each of two trials reads β′, β″ and Q")
    for i, trial in enumerate(case["trials"], 1):
        true, read, width = [], [], Fraction(0)
        for head, reading in zip(heads, trial["readings"]):
            sigma, q = case["held"] | {suspect: trial["state"], name: head}, number(reading["q_tilde"])
            lines = world.lines(sigma, reading["sigma_prime"], {})
            start, end = (lines[pair[0]][side] - lines[pair[1]][side] for side in (0, 1))
            before, after = pair if start > 0 else pair[::-1]
            oracle = [{"until": q, "policy": {before: 1}}, {"until": 1, "policy": {after: 1}}]
            regrets.append(worst_regret(lines, oracle, delta))
            true.append(end)
            read.append(start * (1 - 1 / q))
            width = delta / q
        claim((true[2] - true[1]) / (true[0] - true[1]) == entry, "exact readings would give the entry")
        ends = sorted((read[2] + side * width - read[1]) / (read[0] - read[1]) for side in (-1, 1))
        facts |= {f"low{i}": ends[0], f"high{i}": ends[1]}
    claim(case["trials"][0]["state"] != case["trials"][1]["state"], f"the trials differ in {suspect}")
    claim(facts["high1"] < facts["low2"] or facts["high2"] < facts["low1"], "the two intervals are disjoint")
    return facts | {"entry": entry, "slack": delta - max(regrets)}


# Twins. Each argument shows that two worlds, which differ in one variable's table, have the same optimal
# decisions for every question allowed. It gets the settings of that variable's parents whose rows differ.


def by_screening(a: World, b: World, name: str, changed: list[Setting], kind: str) -> None:
    """Where a changed row is in use, nothing that the variable still affects is observed or moves a gap."""
    for held in changed:
        affected = {name}
        for other in (other for other in b.order if other in b.upstream and other != name):
            rows: dict[Any, list[Fraction]] = {}
            for setting in b.settings(b.parents[other], held) if affected.intersection(b.parents[other]) else ():
                rest = tuple(state for parent, state in setting.items() if parent not in affected)
                if kind == "generic-utility" or rows.setdefault(rest, b.row(other, setting)) != b.row(other, setting):
                    affected.add(other)
        claim(affected.isdisjoint([*b.observed, *held]), "nothing that the changed rows affect is observed")
        reaches = affected.intersection(b.inputs)
        claim(bool(reaches) == (kind == "generic-utility"), f"the coincidence is of the kind {kind}")
        seen: dict[Any, Any] = {}
        for setting in b.settings(b.inputs, held) if reaches else ():
            rest, own = tuple(s for v, s in setting.items() if v not in affected), gaps(b.payoffs(setting))
            claim(seen.setdefault(rest, own) == own, "nothing that the changed rows affect moves a gap")


def by_dominance(a: World, b: World, name: str, changed: list[Setting], kind: str) -> None:
    """Where one decision is dominant, which others tie with it depends only on what is possible."""
    for held in changed:
        visible = {v: state for v, state in held.items() if v in a.observed and kind == "masking"}
        claim(a.dominant(visible), "wherever a changed row is in use, the agent knows of a dominant decision")
        claim([p > 0 for p in a.row(name, held)] == [p > 0 for p in b.row(name, held)], "the same states are possible")


def by_linearity(a: World, b: World, name: str, changed: list[Setting], kind: str) -> None:
    """Gaps are linear in each local map, so it is enough that they are equal on maps that span the rest.

    Whatever is not downstream of the variable or the decision has the same distribution in both worlds, so
    it can be held at each state in turn. A masked context is a sum of full ones. The second world's graph is
    used, since it has every edge of the first.
    """
    free = [v for v in b.upstream if v in b.below([name, b.decision])]
    feeding = {p for v in (*free, *b.utilities) for p in b.parents[v]}
    choices: dict[str, list[Any]] = {v: a.states[v] for v in a.chance if v in feeding}
    for v in free:
        first, *others = a.states[v]
        spanning = [{s: new if s == old else first for s in a.states[v]} for old in a.states[v] for new in others]
        choices[v] = [{}, *a.states[v]] if kind == "local-interventions" else [first, *spanning]
    for do, context in cases(choices, list(a.settings(v for v in a.observed if v in free))):
        one, two = (gaps(world.stakes([(Fraction(1), do)], context)) for world in (a, b))
        claim(one == two, f"the twins' gaps are equal under {do} in the context {context}")


def by_enumeration(a: World, b: World, name: str, changed: list[Setting], kind: str) -> None:
    """Without mixtures there are finitely many questions."""
    names = [v for v in a.chance if v in a.upstream or v in b.upstream]
    claim(prod(len(a.states[v]) ** len(a.states[v]) for v in names) <= MOST_CASES, "the questions can be listed")
    maps = {v: [dict(zip(a.states[v], new)) for new in product(a.states[v], repeat=len(a.states[v]))] for v in names}
    views = product(*[[None, *a.states[v]] for v in a.observed])
    for do, context in cases(maps, [{v: s for v, s in zip(a.observed, view) if s is not None} for view in views]):
        one, two = (best(world.stakes([(Fraction(1), do)], context)) for world in (a, b))
        claim(one == two, f"the twins have the same optimal decisions under {do} in the context {context}")


def cases(choices: dict[str, list[Any]], contexts: list[Setting]) -> Iterator[tuple[Json, Setting]]:
    claim(prod(map(len, choices.values())) * len(contexts) <= MOST_CASES, "the questions can be listed")
    return ((dict(zip(choices, do)), context) for do in product(*choices.values()) for context in contexts)


ARGUMENTS = {
    "unmediated": by_linearity,
    "domain-dependence": by_dominance,
    "generic-tables": by_screening,
    "generic-utility": by_screening,
    "masking": by_dominance,
    "local-interventions": by_linearity,
    "mixtures": by_enumeration,
}
POWERS = ("masking", "local-interventions", "mixtures")


def twins(a: World, b: World, case: Json, kind: str) -> Json:
    name, event = case["variable"], case["event"]
    claim((a.states, a.decisions, a.utilities) == (b.states, b.decisions, b.utilities), "the twins have the same nodes")
    for other in a.parents.keys() - {name}:
        same = a.parents[other] == b.parents[other] and a.tables.get(other) == b.tables.get(other)
        claim(same, f"the twins differ only in the table of {name} (they differ at {other})")
    claim(
        name in a.upstream and set(a.parents[name]) <= set(b.parents[name]), f"{name} is upstream, and loses no parent"
    )
    choice = {v: state for v, state in event.items() if v == a.decision}
    seen = {v: state for v, state in event.items() if v != a.decision}
    claim(seen.keys() <= set(a.upstream), "the event is upstream of the utility")
    facts = {"first": a.weigh(seen, choice), "second": b.weigh(seen, choice)}
    claim(facts["first"] != facts["second"], "the twins give the event different probabilities")
    ARGUMENTS[kind](a, b, name, [x for x in b.settings(b.parents[name]) if a.row(name, x) != b.row(name, x)], kind)
    if kind in POWERS:
        question = case["question"]
        one, two = (best(w.stakes(mixture_of(question["mixture"]), question["context"])) for w in (a, b))
        claim(one.isdisjoint(two), "the question tells the twins apart")
        claim([one, two] == list(map(set, case["answers"])), "the twins answer the question as stated")
    return facts


# A user's claim, refuted. Definitions and sums over states have been written out in it.


class Formula:
    """Reads the notation and evaluates as it goes. None is an undefined value."""

    TOKEN = r'"(?:[^"\\]|\\.)*"|[=!<>]=|(?:\d+\.?\d*|\.\d+)[eE][+-]\d+|[^\s"(){}\[\],;:|=!<>+*/^-]+|\S'

    def __init__(self, world: World, text: str) -> None:
        self.world, self.tokens = world, ["", *reversed(re.findall(self.TOKEN, text))]
        self.value = self.implication()
        claim(self.tokens == [""], f"{text[:60]!r} is in the notation")

    def take(self, *options: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in options else ""

    def need(self, token: str) -> None:
        claim(self.take(token), f"the formula has {token!r} where it should")

    def word(self) -> str:
        token = self.tokens.pop()
        return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == '"' else token

    def listed(self, item: Callable[[], Any], separator: str = ",") -> list[Any]:
        items = [item()]
        while self.take(separator):
            items.append(item())
        return items

    def implication(self) -> Any:
        premise = self.connected("or", True, lambda: self.connected("and", False, self.negation))
        if not self.take("implies"):
            return premise
        conclusion = self.implication()
        return None if premise is None else conclusion if premise else True

    def connected(self, word: str, decisive: bool, item: Callable[[], Any]) -> Any:
        *guards, last = self.listed(item, word)
        return next((value for value in guards if value is None or value is decisive), last)

    def negation(self) -> Any:
        if self.take("not"):
            return None if (value := self.negation()) is None else not value
        sides, holds = [self.sum()], True
        while relation := self.take("==", "!=", "<", "<=", ">", ">="):
            sides.append(self.sum())
            if None not in sides:
                sign = "<" if sides[-2] < sides[-1] else ">" if sides[-2] > sides[-1] else "="
                holds &= sign != "=" if relation == "!=" else sign in relation
        return sides[0] if len(sides) == 1 else None if None in sides else holds

    def sum(self) -> Any:
        value = self.product()
        while sign := self.take("+", "-"):
            other = self.times(Fraction(1 if sign == "+" else -1), self.product())
            value = None if value is None or other is None else value + other
        return value

    def product(self) -> Any:
        value = self.unary()
        while operator := self.take("*", "/"):
            other = self.unary()
            value = self.times(value, other if operator == "*" else 1 / other if other else None)
        return value

    @staticmethod
    def times(a: Any, b: Any) -> Any:
        """A mixture is a list of weights and interventions."""
        a, b = (b, a) if isinstance(a, list) else (a, b)
        return None if a is None or b is None else [(a * w, do) for w, do in b] if isinstance(b, list) else a * b

    def unary(self) -> Any:
        if self.take("-"):
            return self.times(Fraction(-1), self.unary())
        base = self.atom()
        if not self.take("^"):
            return base
        exponent = (-1 if self.take("-") else 1) * int(self.tokens.pop())
        if base is None or (base == 0 and exponent < 0):
            return None
        claim((base.numerator * base.denominator).bit_length() * abs(exponent) <= MOST_BITS, "the power is small")
        return base**exponent

    def atom(self) -> Any:
        token = self.tokens.pop()
        if token == "(":
            value = self.implication()
        elif not self.take("(", "["):
            return number(token if re.match(r"[\d.]", token) else self.world.defined[token])
        elif token == "do":
            value = [(Fraction(1), self.settings())]
        elif token in ("P", "E", "regret"):
            value = self.term(token)
        else:
            values, functions = (self.listed(self.implication), {"abs": lambda x: abs(*x), "max": max, "min": min})
            value = None if None in values else functions[token](values)  # type: ignore[operator]
        self.need("]" if token == "E" else ")")
        return value

    def settings(self) -> Json:
        return {} if self.tokens[-1] == ")" else dict(self.listed(self.pair))

    def pair(self, separator: str = "=", depth: int = 0) -> tuple[str, Any]:
        name = self.word()
        self.need(separator)
        if depth == 2 or not self.take("{"):
            return name, self.sum() if depth == 2 else self.word()
        inner = {} if self.tokens[-1] == "}" else dict(self.listed(lambda: self.pair(":", depth + 1)))
        self.need("}")
        return name, inner

    def term(self, kind: str) -> Fraction | None:
        world, given, forced, follow = self.world, list[tuple[str, str]](), Json(), list[str]()
        subject = self.listed(self.pair) if kind == "P" else self.listed(self.word, "+")
        while self.take("|", ","):
            if self.tokens[-2] != "(":
                given.append(self.pair())
                continue
            function = self.tokens.pop()
            self.need("(")
            if function == "do":
                forced |= self.settings()
            else:
                follow.append(self.word())
            self.need(")")
        mixture = self.sum() if self.take(";") else [(Fraction(1), {})]
        if mixture is None or any(weight < 0 for weight, _ in mixture):
            return None
        claim(sum(weight for weight, _ in mixture) == 1, "the weights sum to 1")
        if kind == "regret":
            decision, parents, rows = world.policies[subject[0]]
            regret = Fraction(0)
            for key, row in rows.items():
                context, parts = dict(zip(parents, key)), list(product(mixture, world.utilities))
                stakes = [
                    sum(w * world.weigh(context, do | {decision: d}, u) for (w, do), u in parts)
                    for d in world.states[decision]
                ]
                regret += max(stakes) - sum(p * stake for p, stake in zip(row, stakes))
            return regret
        freed = [world.policies[name][0] for name in follow]
        mixture = [(w, {v: s for v, s in do.items() if v not in freed} | forced) for w, do in mixture]

        def weigh(pairs: list[tuple[str, str]], utility: str | None = None) -> Fraction:
            possible = mixture if len(dict(pairs)) == len(set(pairs)) else []
            return sum((w * world.weigh(dict(pairs), do, utility, follow) for w, do in possible), Fraction(0))

        top = weigh(subject + given) if kind == "P" else sum(weigh(given, utility) for utility in subject)
        return top / weigh(given) if weigh(given) else None


def refutation(world: World, case: Json) -> Json:
    for name in case["positive"]:
        claim(all(min(row) > 0 for row in world.tables[name].values()), f"no entry of {name} is 0")
    for assumption in case["assumptions"]:
        claim(Formula(world, assumption).value is True, f"the assumption {assumption} holds")
    claim(Formula(world, case["claim"]).value is False, "the refuted claim is defined and false")
    return {}


# The certificate as a whole

ORACLES = {
    "determinism": determinism,
    "uniform-regret": uniform_regret,
    "boundary-shape": boundary_shape,
    "fixed-context": fixed_context,
    "propagated-error": propagated_error,
}


def digest(models: list[str]) -> str:
    """Shows an edit to a part of a model that no claim depends on. Layout and comments do not count."""
    parsed = [tomllib.loads(unicodedata.normalize("NFC", text), parse_float=str) for text in models]
    return sha256(json.dumps(parsed, sort_keys=True).encode()).hexdigest()


def check(certificate: Any) -> None:
    """Returns if the certificate is valid, and raises Failure or NotACertificate if not."""
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise NotACertificate(f'this is not a certificate: it does not say "format": "{FORMAT}"')
    if certificate.get("version") != VERSION:
        raise NotACertificate(f"this checker reads certificates of version {VERSION}, and this one has another")
    try:
        kind, case, worlds = certificate["name"], certificate["case"], list(map(World, certificate["models"]))
        claim(kind in (*ORACLES, *ARGUMENTS, "refutation"), f"{kind!r} names a kind of counterexample")
        claim(len(worlds) == 1 + (kind in ARGUMENTS), "there are two models for twins, and otherwise one")
        for world in worlds if kind != "refutation" else ():
            claim(world.mediated() == (kind == "unmediated"), "the task is mediated only if that is the point")
            if kind != "unmediated":
                claim(
                    world.dominant({}) == (kind == "domain-dependence"),
                    "a decision is dominant only if that is the point",
                )
        if kind in ORACLES:
            facts = ORACLES[kind](
                worlds[0], case, number(certificate["delta"]) if kind != "fixed-context" else Fraction(0)
            )
        else:
            facts = refutation(worlds[0], case) if kind == "refutation" else twins(worlds[0], worlds[1], case, kind)
        claim(facts.keys() == certificate["facts"].keys(), "the certificate states the facts of its kind")
        for name, value in facts.items():
            claim(number(certificate["facts"][name]) == value, f"{name} = {certificate['facts'][name]} (it is {value})")
        claim(certificate["digest"] == digest(certificate["models"]), "the models are the ones that were certified")
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        raise Failure(f"the certificate is well formed ({type(error).__name__}: {error})") from None


def main(arguments: list[str]) -> int:
    try:
        if len(arguments) != 1:
            raise NotACertificate("usage: python checker.py CERTIFICATE.json")
        with open(arguments[0], "rb") as file:
            check(json.load(file))
    except Failure as failure:
        print(f"invalid; this claim fails: {failure}")
        return 1
    except (NotACertificate, OSError, ValueError, RecursionError) as error:
        print(error, file=sys.stderr)
        return 2
    print("valid")
    return 0


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    sys.exit(main(sys.argv[1:]))
