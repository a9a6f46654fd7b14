"""A document as Markdown, with mathematics that GitHub and MathJax render, and diagrams in Mermaid."""

import re
from collections.abc import Iterator

from exactcbn.notation.tree import Tree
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


def _math(tex: str, display: bool) -> str:
    """GitHub reads Markdown inside $…$, so a formula with an escaped sign in it gets GitHub's literal form."""
    tex, literal = tex.replace("}_", "} _ "), re.search(r"\\[#$%&]", tex)
    if display:
        return f"```math\n{tex}\n```" if literal else f"$$\n{tex}\n$$"
    return f"$`{tex}`$" if literal else f"${tex}$"


def _inline(parts: d.Inline) -> str:
    def written(part: str | d.Strong | Tree) -> str:
        if isinstance(part, Tree):
            return _math(inline_math(part, True), False)
        return _text(part) if isinstance(part, str) else f"**{_text(part.text)}**"

    return "".join(map(written, parts))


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
                body = " \\\\\n".join(lines)
                yield "\n" * bool(i) + _math(f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}", True)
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
