"""Derivations with their verdicts: in brief for `check`, and in full for a paper."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from exactcbn.model.diagram import POSITIVE
from exactcbn.notation import tree as t
from exactcbn.notation.names import is_name
from exactcbn.notation.parser import parse
from exactcbn.prover.results import CheckedStep, Report, value_json
from exactcbn.reals.algebraic import Algebraic
from exactcbn.render import document as d
from exactcbn.render import models

_MOST_IN_A_LINE = 10


def _by_file(report: Report) -> list[list[CheckedStep]]:
    return [list(steps) for _, steps in groupby(report.steps, key=lambda step: id(step.derivation))]


def _value(value: Any, name: str = "x") -> Any:
    if not isinstance(value, Algebraic):
        return value
    polynomial, (low, high) = parse(value_json(value, name)["polynomial"]), value.between
    return d.inline("the root of {p} between {a} and {b}", p=polynomial, a=low, b=high)


def _details(step: CheckedStep) -> Iterator[d.Inline]:
    verdict = step.judgement
    if step.verdict == "vacuous":
        yield d.inline(
            "These cannot hold together: {names}.", names="; ".join(verdict.clash) or "the tables' own entries"
        )
    if verdict.undefined:
        before, after = verdict.undefined.wording
        yield d.inline("There {a}{term}{b}.", a=before, term=parse(verdict.undefined.term), b=after)
    if step.link:
        sides = {"a": _value(step.link.left), "b": _value(step.link.right)}
        link = parse(step.link.claim)
        lead = "There the" if link == parse(step.step.claim) else "There the link {link} fails: its"
        yield d.inline(lead + " left side is {a}, and the right {b}.", link=link, **sides)
    if step.lemmas_not_proved:
        yield d.inline("Not proved, so not used: {names}.", names="; ".join(step.lemmas_not_proved))
    if step.needed is not None:
        names = [name + " (undecided without it)" * (name in step.needed_undecided) for name in step.needed]
        yield d.inline("Needs: {names}.", names=", ".join(names) or "none of the named assumptions")


def _witness(step: CheckedStep) -> list[tuple[t.Tree, Any]]:
    return [(t.Name(n) if is_name(n) else parse(n), _value(value, n)) for n, value in (step.witness or {}).items()]


def _listed(witness: list[tuple[t.Tree, Any]]) -> d.Inline:
    pairs = [d.inline("{a} is {b}" if isinstance(x, list) else "$a == b$", a=name, b=x) for name, x in witness]
    return d.inline("Witness: {pairs}.", pairs=d.joined(pairs))


def _tally(report: Report) -> d.Paragraph:
    counts = ", ".join(f"{n} {kind}" for kind, n in Counter(step.verdict for step in report.steps).most_common())
    unexpected = sum(not step.ok for step in report.steps)
    outcome = d.Strong("all as expected", True) if report.ok else d.Strong(f"{unexpected} not as expected", False)
    return d.say(
        "{steps}: {counts}; {outcome}.", steps=d.counted(len(report.steps), "step"), counts=counts, outcome=outcome
    )


def brief(report: Report) -> d.Document:
    blocks: list[d.Block] = []
    for steps in _by_file(report):
        derivation = steps[0].derivation
        blocks.append(d.Heading(": ".join(filter(None, (derivation.file, derivation.model.title))) or "Derivation"))
        shared = [name for name in steps[0].judgement.assumptions if name in (*derivation.model.assumptions, POSITIVE)]
        blocks += [d.Paragraph([f"assuming {', '.join(shared)}"], True)] * bool(shared)
        for step in steps:
            own = "".join(f"; if {name}" for name in step.judgement.assumptions if name not in shared)
            expected = "" if step.ok else f"; expected {step.step.expect}"
            verdict = d.Strong(f"{step.verdict:<10}", step.ok)
            blocks.append(d.Paragraph([verdict, f"{step.name}  [{step.judgement.method}{own}{expected}]"], True))
            witness = [_listed(_witness(step))] if step.witness else []
            blocks += [d.Paragraph([" " * 10, *line], True) for line in (*witness, *_details(step))]
    return d.Document("", [*blocks, _tally(report)])


def full(report: Report) -> d.Document:
    files, blocks = _by_file(report), list[d.Block]()
    titles = [steps[0].derivation.model.title or steps[0].derivation.file or "A derivation" for steps in files]
    for number, (title, steps) in enumerate(zip(titles, files), 1):
        several = len(files) > 1
        blocks += [d.Heading(f"{number}. {title}", 1)] * several
        blocks += _setting(steps)
        for i, step in enumerate(steps, 1):
            blocks += _step(step, f"{number}.{i}" if several else f"Step {i}.", 1 + several)
    if len(files) == 1:
        return d.Document(titles[0], blocks)
    return d.Document("Checked derivations", [_tally(report), *blocks])


def _setting(steps: list[CheckedStep]) -> Iterator[d.Block]:
    diagram = steps[0].derivation.model
    if diagram.nodes:
        yield from models.pictured(diagram, generic=False)
        if generic := [n for n in diagram.parts if n.table is None and n.kind != "decision"]:
            names = [f"{n.name} ({', '.join(n.states)})" if n.kind == "chance" else n.name for n in generic]
            yield d.say("The claims are about all tables for {names}.", names=", ".join(names))
    if diagram.symbols:
        yield d.say("Let {names} be real.", names=d.joined([t.Name(name) for name in diagram.symbols]))
    if definitions := diagram.scope.definitions.values():
        yield d.say("Define")
        yield d.Equations([t.Chain((parse(x.head), x.body), (":=",)) for x in definitions])
    used = steps[0].judgement.assumptions
    rows: list[list[Any]] = [[name, tree] for name, tree in diagram.assumptions.items() if name in used]
    rows += [[POSITIVE, "no generic chance entry is 0"]] * (diagram.has_generic_chance and POSITIVE in used)
    if rows:
        yield d.table(["assumption", "statement"], rows)


def _step(step: CheckedStep, number: str, level: int) -> Iterator[d.Block]:
    yield d.Heading(f"{number} {step.name}", level)
    if step.step.note:
        yield d.Paragraph([step.step.note.strip()])
    extra = d.joined(list(map(parse, step.step.assume)), " and ")
    yield d.say("If also {extra}, the claim is", extra=extra) if extra else d.say("The claim is")
    yield d.Equations([parse(step.step.claim)])
    lemmas = [name for name in step.step.using if name not in step.lemmas_not_proved]
    how = f" ({step.judgement.method}{'; lemmas: ' * bool(lemmas)}{', '.join(lemmas)})."
    parts: list[Any] = [
        d.Strong(step.verdict.capitalize(), step.ok),
        how,
        "" if step.ok else f" It was expected to be {step.step.expect}.",
    ]
    witness = _witness(step)
    shown = _listed(witness) if len(witness) <= _MOST_IN_A_LINE else ["A witness is in the table."]
    for line in (*[shown] * bool(witness), *_details(step)):
        parts += [" ", *line]
    yield d.Paragraph(parts)
    if len(witness) > _MOST_IN_A_LINE:
        half = (len(witness) + 1) // 2
        padded: list[Any] = [*witness, ("", "")]
        yield d.table(["term", "value"] * 2, [[*a, *b] for a, b in zip(padded[:half], padded[half:])], keys=0)
