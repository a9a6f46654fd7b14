"""Diagrams in TikZ, and plots in pgfplots."""

from exactcbn.render.document import Graph, Inline, Plot, Strong
from exactcbn.render.layout import PAGE, layout
from exactcbn.render.styles import BAND, ranges, styled
from exactcbn.render.tex_math import inline_math
from exactcbn.render.tex_text import escaped

_SHAPES = {"chance": "ellipse", "decision": "rectangle", "utility": "diamond"}


def tex(parts: Inline) -> str:
    return "".join(
        escaped(p)
        if isinstance(p, str)
        else rf"\textbf{{{escaped(p.text)}}}"
        if isinstance(p, Strong)
        else f"${inline_math(p)}$"
        for p in parts
    )


def diagram(graph: Graph, share: float) -> list[str]:
    """`share` is how much of the line it may take."""
    placed, ids = (layout(graph, (PAGE[0] * share, PAGE[1])), {name: f"n{i}" for i, name in enumerate(graph.kinds)})
    # TeX cannot measure much past five metres, so a huge diagram is drawn to scale from the start.
    scale = min(1, 400 / max(placed.extent))
    lines = [
        rf"\begin{{adjustbox}}{{max totalsize={{{share:.2f}\linewidth}}{{0.7\textheight}}, valign=c}}",
        r"\begin{tikzpicture}[>={Stealth[length=2mm]}, semithick, font=\small,",
        f"  scale={scale:.3f}, transform shape]",
    ]
    for name, kind in graph.kinds.items():
        (x, y), (width, height) = placed.centres[name], placed.sizes[name]
        style = f"draw, {_SHAPES[kind]}, inner sep=0pt, minimum width={width:.2f}cm, minimum height={height:.2f}cm"
        style += ", fill=black!15" * (name in graph.shaded)
        # The label is a node of its own, so that its length cannot swell the shape into its neighbours.
        room = width * {"chance": 0.88, "decision": 0.92, "utility": 0.66}[kind]
        lines.append(rf"\node[{style}] ({ids[name]}) at ({x:.2f}, {-y:.2f}) {{}};")
        lines.append(rf"\node at ({ids[name]}) {{\adjustbox{{max width={room:.2f}cm}}{{\strut {escaped(name)}}}}};")
    for (source, target), bends in placed.bends.items():
        path = " -- ".join([f"({ids[source]})", *[f"({x:.2f}, {-y:.2f})" for x, y in bends], f"({ids[target]})"])
        style = "->" + ", dashed" * (graph.kinds[target] == "decision") + ", rounded corners=3mm" * bool(bends)
        lines.append(rf"\draw[{style}] {path};")
    if graph.label:
        lines.append(rf"\node[below=2mm] at (current bounding box.south) {{{escaped(graph.label)}}};")
    return [*lines, r"\end{tikzpicture}", r"\end{adjustbox}"]


def _colour(code: str) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(code))


def axis(plot: Plot) -> list[str]:
    left, right, bottom, top = ranges(plot)
    options = [
        f"width=9.5cm, height={4.2 if plot.y_ticks else 6.4}cm, font=\\small, axis on top, tick pos=left",
        f"xmin={left:.9g}, xmax={right:.9g}, ymin={bottom:.12g}, ymax={top:.12g}, clip=false",
        f"xlabel={{{tex(plot.x_label)}}}, ylabel={{{tex(plot.y_label)}}}",
        "scaled x ticks=false, scaled y ticks=false, tick label style={/pgf/number format/.cd, std=-3:4, precision=4}",
        "legend pos=outer north east, legend cell align=left, legend style={draw=none}",
    ]
    if plot.y_ticks:
        places, labels = zip(*[(f"{float(y):g}", f"{{{escaped(label)}}}") for y, label in plot.y_ticks])
        options.append(f"ytick={{{','.join(places)}}}, yticklabels={{{','.join(labels)}}}")
    lines = [
        r"\begin{adjustbox}{max width=\linewidth}",
        r"\begin{tikzpicture}",
        r"\begin{axis}[" + ",\n  ".join(options) + "]",
    ]

    def draw(style: str, points: list[tuple[float, float]], label: Inline, end: str = "") -> None:
        coordinates = " ".join(f"({x:.12g}, {y:.12g})" for x, y in points)
        lines.append(rf"\addplot[{style}] coordinates {{{coordinates}}}{end};")
        lines.extend([rf"\addlegendentry{{{tex(label)}}}"] if label else [])

    if plot.band:
        low, high = float(plot.band[0]), float(plot.band[1])
        corners = [(low, bottom), (high, bottom), (high, top), (low, top)]
        draw(f"area legend, draw={_colour(BAND)}, fill={_colour(BAND)}", corners, plot.band[2], " -- cycle")
    for curve, style in styled(plot):
        dashes = " ".join(f"{'off' if i % 2 else 'on'} {length}pt" for i, length in enumerate(style.dashes))
        pen = f"color={_colour(style.colour)}, line width={style.thickness}pt" + f", dash pattern={dashes}" * bool(
            dashes
        )
        draw(pen + ", forget plot" * (not curve.label), [(float(x), float(y)) for x, y in curve.points], curve.label)
    if plot.mark:
        x = float(plot.mark[0])
        draw(
            "black, thin, densely dotted, forget plot",
            [(x, bottom), (x, top)],
            [],
            f" node[above] {{{tex(plot.mark[1])}}}",
        )
    lines += [r"\end{axis}", r"\end{tikzpicture}", r"\end{adjustbox}"]
    return lines + ([rf"\par{{\small {tex(plot.note)}\par}}"] if plot.note else [])
