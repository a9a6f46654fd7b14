"""Results as HTML for Jupyter, with diagrams in SVG. Colours follow the notebook's theme."""

from collections.abc import Iterator
from html import escape
from math import hypot
from typing import Any

from exactcbn.render import document as d
from exactcbn.render.layout import Layout, Pair, layout

_PIXELS = 42
_COLOURS = {True: "#2e8b57", False: "#d9480f", None: "inherit"}


def to_html(result: Any) -> str:
    from exactcbn.render.explaining import summary

    document = summary(result)
    blocks = [*[d.Heading(document.title, 0)] * bool(document.title), *document.blocks]
    # The classes keep MathJax from reading a $ in a user's name.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block, blocks))}</div>'


def _inline(parts: d.Inline) -> str:
    def html(part: Any) -> str:
        text = escape(d.plain([part]))
        if isinstance(part, d.Strong):
            return f'<b style="color:{_COLOURS[part.good]}">{text}</b>'
        return text if isinstance(part, str) else f"<code>{text}</code>"

    return "".join(map(html, parts))


def _block(block: d.Block) -> str:
    match block:
        case d.Heading(text, level):
            return f"<h{level + 3}>{_inline([text])}</h{level + 3}>"
        case d.Paragraph(parts, indented):
            return f'<p style="margin-left:{2 * indented}em">{_inline(parts)}</p>'
        case d.Equations(trees):
            return "".join(_block(d.Paragraph([tree], True)) for tree in trees)
        case d.Table(header, rows):
            tagged = [("th", header), *[("td", row) for row in rows]]
            cells = (
                "".join(f'<{tag} style="text-align:left">{_inline(c)}</{tag}>' for c in row) for tag, row in tagged
            )
            return f'<table style="margin-left:0">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>'
        case d.Graphs(graphs):
            return f"<div>{''.join(''.join(_svg(graph)) for graph in graphs)}</div>"
    return ""


def _rim(placed: Layout, name: str, kind: str, towards: Pair) -> Pair:
    (x, y), (width, height) = placed.centres[name], placed.sizes[name]
    across, down = 2 * abs(towards[0] - x) / width, 2 * abs(towards[1] - y) / height
    reach = {"chance": hypot(across, down), "decision": max(across, down), "utility": across + down}[kind]
    return x + (towards[0] - x) / reach, y + (towards[1] - y) / reach


def _points(points: list[Pair]) -> str:
    return " ".join(f"{x * _PIXELS:.1f},{y * _PIXELS:.1f}" for x, y in points)


def _svg(graph: d.Graph) -> Iterator[str]:
    placed = layout(graph, (22, 30))
    width, height = (round(size * _PIXELS) + 20 for size in placed.extent)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-10 -10 {width} {height + 20 * bool(graph.label)}" '
        f'width="{width}" style="max-width:100%" fill="none" stroke="currentColor" '
        'font-family="sans-serif" font-size="12">'
    )
    for (source, target), bends in placed.bends.items():
        route = [placed.centres[source], *bends, placed.centres[target]]
        start = _rim(placed, source, graph.kinds[source], route[1])
        (x, y), (px, py) = _rim(placed, target, graph.kinds[target], route[-2]), route[-2]
        dx, dy = ((a - b) / hypot(x - px, y - py) * 0.2 for a, b in ((x, px), (y, py)))
        dashes = ' stroke-dasharray="5 4"' * (graph.kinds[target] == "decision")
        head = [(x, y), (x - dx + dy / 3, y - dy - dx / 3), (x - dx - dy / 3, y - dy + dx / 3)]
        yield f'<polyline points="{_points([start, *bends, (x, y)])}"{dashes}/>'
        yield f'<polygon points="{_points(head)}" fill="currentColor"/>'
    labels = [(graph.label, (placed.extent[0] / 2, placed.extent[1] + 0.4))] * bool(graph.label)
    for name, kind in graph.kinds.items():
        (x, y), (a, b) = placed.centres[name], (size / 2 for size in placed.sizes[name])
        fill = ' fill="gray" fill-opacity="0.3"' * (name in graph.shaded)
        square = [(x - a, y - b), (x + a, y - b), (x + a, y + b), (x - a, y + b)]
        corners = square if kind == "decision" else [(x - a, y), (x, y - b), (x + a, y), (x, y + b)]
        oval = 'cx="{:.1f}" cy="{:.1f}" rx="{:.1f}" ry="{:.1f}"'.format(*[size * _PIXELS for size in (x, y, a, b)])
        yield (f"<ellipse {oval}{fill}/>" if kind == "chance" else f'<polygon points="{_points(corners)}"{fill}/>')
        labels.append((name, (x, y)))
    for text, (x, y) in labels:
        place = f'x="{x * _PIXELS:.1f}" y="{y * _PIXELS + 4:.1f}"'
        yield f'<text {place} text-anchor="middle" stroke="none" fill="currentColor">{escape(text)}</text>'
    yield "</svg>"
