"""What `solve`, `qcrit`, `verify` and `recover` found."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from exactcbn.algebra.symbolic import fraction, text
from exactcbn.inference.decisions import Solution
from exactcbn.inference.envelope import Switch
from exactcbn.notation.numbers import decimal_text
from exactcbn.notation.printer import entry_text
from exactcbn.render import document as d

if TYPE_CHECKING:
    from exactcbn.identification.recovery.result import RecoveredVariable, Recovery
    from exactcbn.identification.verification import Verification

_MOST_LISTED = 20
_LONGEST_PATH = 5


def solution(found: Solution) -> d.Document:
    decisions = list(dict.fromkeys(name for choice in found.contexts for name in choice.expected_utility or ()))
    rows, conditions = [], []
    for choice in found.contexts:
        context, utilities = d.setting(choice.context), choice.expected_utility or {}
        best = ", ".join(choice.best) if utilities else "any (impossible)"
        rows.append([context, choice.probability, best, *[utilities.get(name, "") for name in decisions]])
        for name, when in (choice.when or {}).items():
            where = f"in the context {context}, " * bool(choice.context)
            conditions.append(
                d.Paragraph(d.inline("{where}{name} is best when {when}", where=where, name=name, when=when), True)
            )
    header = ["context", "probability", f"best {found.decision}", *[f"utility of {name}" for name in decisions]]
    return d.Document(
        "", [d.table(header, rows), d.say("The optimal policy's value is {v}.", v=found.value), *conditions]
    )


def switches(found: Sequence[Switch]) -> d.Document:
    if not found:
        return d.Document("", [d.say("No switch: the optimal decisions are the same for all $0 < q < 1$.")])
    rows = [[s.q, ", ".join(s.below), ", ".join(s.above), *[s.when] * (s.when is not None)] for s in found]
    return d.Document(
        "", [d.table([d.formula("q_crit"), "optimal below", "optimal above", "when"][: len(rows[0])], rows)]
    )


def _capped(lines: list[d.Inline]) -> Iterator[d.Block]:
    yield from (d.Paragraph(line, True) for line in lines[:_MOST_LISTED])
    if len(lines) > _MOST_LISTED:
        yield d.Paragraph([f"and {len(lines) - _MOST_LISTED:,} more, which --json lists"], True)


def verification(found: "Verification") -> d.Document:
    blocks: list[d.Block] = [d.Heading("Assumptions")]
    for premise in found.assumptions:
        verdict = d.Strong("holds" if premise.holds else "fails", premise.holds)
        blocks.append(d.Paragraph([f"{premise.name}: ", verdict, f"; {premise.detail}"], True))
    if not all(premise.holds for premise in found.assumptions):
        return d.Document("", [*blocks, d.Paragraph([d.Strong("not ok", False), ": the theorem does not apply."])])
    grouped = {name: list(entries) for name, entries in groupby(found.entries, key=lambda entry: entry.variable)}
    rows = []
    for name in dict.fromkeys([*grouped, *[blind.variable for blind in found.blind]]):
        entries = grouped.get(name, [])
        path = [*entries[0].path, "decision" if entries[0].context else "utility"] if entries else []
        path = path if len(path) <= _LONGEST_PATH else [*path[:2], "…", *path[-2:]]
        blind = sum(row.variable == name for row in found.blind)
        rows.append([name, f"{sum(entry.ok for entry in entries)} of {len(entries)}", str(blind), " → ".join(path)])
    blocks.append(d.table(["variable", "entries recovered", "blind rows", "a path used"], rows))
    if found.blind:
        blocks += [
            d.Heading("Blind rows"),
            *_capped([[f"{entry_text(b.variable, None, b.given)}: {b.reason}"] for b in found.blind]),
        ]
    if wrong := [entry for entry in found.entries if not entry.ok]:
        lines = [d.inline("{e}: recovered {a}, in the table {b}", e=e.name, a=e.recovered, b=e.actual) for e in wrong]
        blocks += [d.Heading("Failed"), *_capped(lines)]
    if conditional := [entry for entry in found.entries if entry.when is not None]:
        lines = [d.inline("{e}, when {when}", e=entry.name, when=entry.when) for entry in conditional]
        blocks += [d.Heading("Where each switch occurs"), *_capped(lines)]
    if unbounded := sum(entry.unbounded for entry in found.entries):
        blocks.append(
            d.say("For {n}, $δ >= Δ0$, so the error is unbounded.", n=d.counted(unbounded, "entry", "entries"))
        )
    summary = ": {n} read off a switch, equal to the table's, with $abs(Q - Q̃) <= δ/q̃$ for $δ == x$; {blind}."
    counts = {
        "n": d.counted(len(found.entries) - len(wrong), "entry", "entries"),
        "blind": d.counted(len(found.blind), "blind row"),
    }
    verdict = d.Strong("ok" if found.ok else "not ok", found.ok)
    return d.Document("", [*blocks, d.Paragraph([verdict, *d.inline(summary, x=found.delta, **counts)])])


def _interval(ends: tuple[Any, Any]) -> Any:
    if ends[0] == ends[1]:
        return ends[0]
    return "[{}, {}]".format(*[decimal_text(fraction(end)) or text(end) for end in ends])


def _variable(name: str, variable: "RecoveredVariable") -> Iterator[d.Block]:
    if variable.rows:
        parents = variable.parents
        others = [d.setting({v: s for v, s in row.given.items() if v not in parents}, "") for row in variable.rows]
        header = [
            *parents,
            *[d.probability({name: state}) for state in variable.rows[0].p],
            *["measured with"] * any(others),
        ]
        rows = [
            [*[row.given[p] for p in parents], *map(_interval, row.p.values()), *[held] * any(others)]
            for row, held in zip(variable.rows, others)
        ]
        yield d.table(header, rows, keys=len(parents))


def recovery(found: "Recovery") -> d.Document:
    variables = found.variables
    utility = next(
        name for n in range(len(variables) + 2) if (name := "utility" + "′" * n) not in (*variables, found.decision)
    )
    kinds = dict.fromkeys(variables, "chance") | {found.decision: "decision", utility: "utility"}
    edges = [*found.edges, *[(v, found.decision) for v in found.observed if v in kinds]]
    edges += [(name, utility) for name in (*found.utility_parents, found.decision)]
    graph = d.Graph(kinds, edges, frozenset(name for name, variable in variables.items() if variable.blind))
    blocks: list[d.Block] = [d.Heading("The edges that were proved"), d.Graphs([graph]), d.Heading("Tables")]
    blocks.append(d.say("Any other variable is at its first state, unless a row says otherwise."))
    blocks += [block for name, variable in variables.items() for block in _variable(name, variable)]
    rows = [row for variable in variables.values() for row in variable.rows]
    effect = "effect" if not found.delta and all(row.exact for row in rows) else "effect that the intervals can show"
    sections = {
        "Blind spots": [
            f"{name} has no {effect}" + f" at {d.setting(x)}" * bool(x)
            for name, v in variables.items()
            for x in v.blind
        ],
        "Not settled": [entry_text(name, None, x) for name, v in variables.items() for x in v.unresolved],
        "Answers that contradict the promised δ or denominator": [
            f"{c.variable or 'The agent'}{f' at {d.setting(c.given)}' * bool(c.given)}: {c.reason}"
            for c in found.contradictions
        ],
    }
    for heading, lines in sections.items():
        blocks += [d.Heading(heading), *_capped([[line] for line in lines])] if lines else []
    exact, saved = sum(row.exact for row in rows), f" and {found.reused:,} saved answers" * bool(found.reused)
    summary = f"{d.counted(len(found.edges), 'edge')} and {d.counted(len(rows), 'row')} ({exact:,} exact)"
    summary += f", from {d.counted(found.queries, 'question')}{saved}"
    blocks.append(d.Paragraph([summary + "." + " The budget ran out, so this is partial." * (not found.finished)]))
    return d.Document("", [*blocks, *_comparison(found)])


def _comparison(found: "Recovery") -> Iterator[d.Block]:
    truth = found.comparison
    if truth is None:
        yield d.say("An unmediated task is assumed; that cannot be checked from the answers.")
        return
    wrong = f"{d.counted(len(truth.false_edges), 'false edge')}, {d.counted(len(truth.wrong_rows), 'wrong row')}"
    counts = (
        f"Against the true model: {truth.edges_found} of {truth.edges} edges, {truth.rows_found} of {truth.rows} rows; "
    )
    yield d.Paragraph([counts, d.Strong(wrong, not truth.false_edges and not truth.wrong_rows), "."])
    listed = [("not found", truth.missed_edges), ("false", truth.false_edges)]
    yield from _capped([[f"{label}: {a} → {b}"] for label, edges in listed for a, b in edges])
