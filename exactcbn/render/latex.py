"""A document as LaTeX for pdflatex: whole, or as a fragment to \\input."""

from collections.abc import Iterator

from exactcbn.render import document as d
from exactcbn.render.tex_math import Typesetter, aligned
from exactcbn.render.tex_text import escaped
from exactcbn.render.tikz import axis, diagram, tex

PACKAGES = [
    r"\usepackage{amsmath,amssymb,array,booktabs,adjustbox,tikz,pgfplots}",
    r"\usetikzlibrary{arrows.meta,shapes.geometric}",
    r"\pgfplotsset{compat=1.16}",
]
_TABLE_WIDTH, _TABLE_ROWS, _NARROW_COLUMN = 88, 24, 22


def to_latex(document: d.Document, fragment: bool) -> str:
    body = [line for block in document.blocks for line in (*_block(block, fragment), "")]
    body = [r"\begingroup\raggedright\allowdisplaybreaks", "", *body, r"\par\endgroup"]
    if fragment:
        title = [rf"\subsection*{{{escaped(document.title)}}}"] if document.title else []
        return "\n".join(["% Made by exactcbn. The preamble needs:", *[f"% {p}" for p in PACKAGES], *title, *body, ""])
    preamble = [
        r"\documentclass[11pt]{article}",
        r"\usepackage[a4paper,margin=25mm]{geometry}",
        r"\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}",
        *PACKAGES,
        r"\setlength{\parskip}{0.5em}",
    ]
    title = [rf"\begin{{center}}\LARGE {escaped(document.title)}\end{{center}}"] if document.title else []
    return "\n".join([*preamble, r"\begin{document}", *title, *body, r"\end{document}", ""])


def _block(block: d.Block, fragment: bool) -> Iterator[str]:
    match block:
        case d.Heading(text, level):
            yield rf"\{'sub' * min(2, level + fragment)}section*{{{escaped(text)}}}"
        case d.Paragraph(parts, indented):
            yield rf"{{\leftskip=1.5em\relax {tex(parts)}\par}}" if indented else tex(parts)
        case d.Equations():
            yield from _equations(block)
        case d.Table():
            for part in _parts(block):
                yield from _centred(_tabular(part))
        case d.Graphs(graphs):
            drawn = ["\n".join(diagram(graph, 1 / len(graphs) - 0.05 * (len(graphs) - 1))) for graph in graphs]
            yield from _centred(["\\qquad\n".join(drawn)])
        case d.Plot():
            yield from _centred(axis(block))


def _centred(lines: list[str]) -> list[str]:
    return [r"\begin{center}", *lines, r"\end{center}"]


def _equations(block: d.Equations) -> Iterator[str]:
    groups = list(map(aligned, block.trees))
    # One environment aligns its formulas with each other, which only suits those with a short left side.
    together = all(group and not group[0].startswith("&") for group in groups) and all(
        len(g or ()) == 1 for g in groups
    )
    merged = [[line for group in groups for line in group or ()]] if together else groups
    yield r"\vspace{-\parskip}\vspace{-\baselineskip}"
    for tree, lines in zip(block.trees, merged):
        if lines:
            yield from (r"\begin{align*}", " \\\\\n".join(lines), r"\end{align*}")
        else:
            flowing = Typesetter(flowing=True).tex(tree)
            yield rf"\par\bigskip{{\leftskip=3em\parindent=-1.5em\lineskip=4pt $\displaystyle {flowing}$\par}}"


def _widths(table: d.Table) -> list[int]:
    return [max(len(d.plain(cell)) for cell in column) + 3 for column in zip(table.header, *table.rows)]


def _parts(table: d.Table) -> Iterator[d.Table]:
    """Pieces that fit a page. Each repeats the header and the key columns."""
    widths, keys = _widths(table), list(range(table.keys))
    groups: list[list[int]] = [[]]
    for column in range(table.keys, len(widths)):
        if groups[-1][1:] and sum(min(widths[c], _NARROW_COLUMN) for c in (*keys, *groups[-1], column)) > _TABLE_WIDTH:
            groups.append([])
        groups[-1].append(column)
    tall = 1 + max(widths) * len(widths) // (2 * _TABLE_WIDTH)
    step = max(1, _TABLE_ROWS // tall)
    for group in groups:
        header, *rows = ([row[c] for c in (*keys, *group)] for row in (table.header, *table.rows))
        for start in range(0, len(rows), step):
            yield d.Table(header, rows[start : start + step], table.keys)


def _tabular(table: d.Table) -> list[str]:
    widths = _widths(table)
    wide = [size for size in widths if size > _NARROW_COLUMN] if sum(widths) > _TABLE_WIDTH else []
    room = max(0.3, 1 - (sum(widths) - sum(wide)) / _TABLE_WIDTH) * 0.92
    wrapped = r">{{\raggedright\arraybackslash}}p{{{:.2f}\linewidth}}"
    columns = "".join(wrapped.format(room * size / sum(wide)) if size in wide else "l" for size in widths)
    header, *rows = (" & ".join(map(tex, row)) + r" \\" for row in (table.header, *table.rows))
    return [
        rf"\begin{{adjustbox}}{{max totalsize={{\linewidth}}{{0.9\textheight}}}}\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}\end{adjustbox}",
    ]
