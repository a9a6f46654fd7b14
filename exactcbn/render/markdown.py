"""A document as Markdown, with mathematics that GitHub and MathJax render, and diagrams in Mermaid."""

import re
from collections.abc import Iterator

from exactcbn.render import document as d
from exactcbn.render.tex_math import Typesetter, aligned, inline_math

_SHAPES = {"chance": '(["{}"])', "decision": '["{}"]', "utility": '{{"{}"}}'}
_ENTITIES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    "\\": "&#92;",
    "$": "<span>&#36;</span>",
    "[": "&#91;",
    "]": "&#93;",
}


def _text(text: str) -> str:
    """A lone element around $ keeps MathJax from pairing it with another."""
    return re.sub(
        r"[\\`*_\[\]<>|#~$&]|(?<=:)/|(?<=www)\.", lambda m: _ENTITIES.get(m[0], "\\" + m[0]), d.printable(text)
    )


def _inline(parts: d.Inline) -> str:
    return "".join(
        _text(p)
        if isinstance(p, str)
        else f"**{_text(p.text)}**"
        if isinstance(p, d.Strong)
        else f"${inline_math(p, True)}$"
        for p in parts
    )


def to_markdown(document: d.Document) -> str:
    title = [f"# {_text(document.title)}"] if document.title else []
    return "\n\n".join([*title, *filter(None, ("\n".join(_block(block)) for block in document.blocks))]) + "\n"


def _block(block: d.Block) -> Iterator[str]:
    match block:
        case d.Heading(text, level):
            yield f"{'#' * (level + 1)} {_text(text)}"
        case d.Paragraph(parts, indented):
            yield "- " * indented + re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", _inline(parts).lstrip())
        case d.Equations(trees):
            for i, tree in enumerate(trees):
                lines = aligned(tree, True) or ["& " + Typesetter(True).tex(tree)]
                yield from ("\n$$" if i else "$$", r"\begin{aligned}", " \\\\\n".join(lines), r"\end{aligned}", "$$")
        case d.Table(header, rows):
            for row in (list(map(_inline, header)), ["---"] * len(header), *[map(_inline, row) for row in rows]):
                yield f"| {' | '.join(row)} |"
        case d.Graphs(graphs):
            yield from ("```mermaid", "flowchart LR")
            for number, graph in enumerate(graphs):
                yield from _mermaid(graph, f"g{number}")
            yield "```"


def _mermaid(graph: d.Graph, prefix: str) -> Iterator[str]:
    def label(text: str) -> str:
        return re.sub(r"[^\w ]|_", lambda match: f"#{ord(match[0])};", text)

    ids = {name: f"{prefix}n{i}" for i, name in enumerate(graph.kinds)}
    yield from [f'  subgraph {prefix} ["{label(graph.label)}"]'] * bool(graph.label)
    for name, kind in graph.kinds.items():
        yield f"  {ids[name]}{_SHAPES[kind].format(label(name))}"
        yield from [f"  style {ids[name]} fill:#ddd"] * (name in graph.shaded)
    for source, target in graph.edges:
        yield f"  {ids[source]} {'-.->' if graph.kinds[target] == 'decision' else '-->'} {ids[target]}"
    yield from ["  end"] * bool(graph.label)
