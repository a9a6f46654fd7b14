"""A document as LaTeX for pdflatex: whole, or as a fragment to \\input."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from exactcbn.render import document as d
from exactcbn.render.tex_math import Typesetter, aligned
from exactcbn.render.tex_text import escaped
from exactcbn.render.tikz import axis, diagram, tex

PACKAGES = [
    r"\usepackage{amsmath,amssymb,array,booktabs,adjustbox,tikz,pgfplots}",
    r"\usetikzlibrary{arrows.meta,shapes.geometric}",
    r"\pgfplotsset{compat=1.16}",
]
_TABLE_WIDTH, _TABLE_ROWS, _NARROW_COLUMN = 88, 24, 44
_SHRUNK_WIDTH = 108
"""A table up to this many letters wide is set smaller, and a wider one is split."""
_UNBROKEN_LINES = 10


def to_latex(document: d.Document, fragment: bool) -> str:
    body = [r"\begingroup\raggedright\jot=6pt\relax"]
    for tabular, blocks in groupby(document.blocks, key=lambda block: isinstance(block, d.Table)):
        if tabular:
            body += ["", *_tables(blocks)]
        for block in () if tabular else blocks:
            # With no empty line before it, a display stays with the sentence that leads to it.
            body += [""] * (not isinstance(block, d.Equations)) + list(_block(block, fragment))
    body += ["", r"\par\endgroup"]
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
        case d.Graphs(graphs):
            drawn = ["\n".join(diagram(graph, 1 / len(graphs) - 0.05 * (len(graphs) - 1))) for graph in graphs]
            yield from _centred(["\\qquad\n".join(drawn)])
        case d.Plot():
            yield from _centred(axis(block))


def _centred(lines: list[str]) -> list[str]:
    return [r"\begin{center}", *lines, r"\end{center}"]


def _equations(block: d.Equations) -> Iterator[str]:
    groups = [aligned(tree) or [] for tree in block.trees]
    # One environment aligns its formulas with each other, which only suits those with a short left side.
    if all(len(lines) == 1 and not lines[0].startswith("&") for lines in groups):
        groups = [[lines[0] for lines in groups]]
    if all(groups):
        for lines in groups:
            display = [r"\begin{align*}", " \\\\\n".join(lines), r"\end{align*}"]
            yield from [r"{\allowdisplaybreaks", *display, "}"] if len(lines) > _UNBROKEN_LINES else display
    else:
        yield r"\par\nobreak{\leftskip=3.5em\parindent=-1.5em\lineskip=5pt\lineskiplimit=2pt\parskip=0.7em\relax"
        yield from (rf"$\displaystyle {Typesetter(flowing=True).tex(tree)}$\par" for tree in block.trees)
        yield r"}\smallskip"


def _tables(tables: Iterable[Any]) -> list[str]:
    """Small tables stand side by side, as many as fit on a line."""
    boxes = ["\n".join(_tabular(part)) for table in tables for part in _parts(table)]
    return _centred([r"\lineskip=1.2em\relax", "\\hspace{2em}%\n".join(boxes)])


def _widths(table: d.Table) -> list[int]:
    return [max(len(d.plain(cell)) for cell in column) + 3 for column in zip(table.header, *table.rows)]


def _parts(table: d.Table) -> Iterator[d.Table]:
    """Pieces that fit a page. Each repeats the header and the key columns."""
    widths, keys = _widths(table), list(range(table.keys))
    groups: list[list[int]] = [[]]
    for column in range(table.keys, len(widths)):
        if groups[-1][1:] and sum(min(widths[c], _NARROW_COLUMN) for c in (*keys, *groups[-1], column)) > _SHRUNK_WIDTH:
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
    wide = [size for size in widths if size > _NARROW_COLUMN] if sum(widths) > _SHRUNK_WIDTH else []
    room = max(0.3, 1 - (sum(widths) - sum(wide)) / _TABLE_WIDTH) * 0.92
    wrapped = r">{{\raggedright\arraybackslash}}p{{{:.2f}\linewidth}}"
    columns = "".join(wrapped.format(max(0.45, room * size / sum(wide))) if size in wide else "l" for size in widths)
    header, *rows = (" & ".join(map(tex, row)) + r" \\" for row in (table.header, *table.rows))
    return [
        r"\begin{adjustbox}{max totalsize={\linewidth}{0.9\textheight}, valign=t}%",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}\end{adjustbox}",
    ]
