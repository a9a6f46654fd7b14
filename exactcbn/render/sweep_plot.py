"""A sweep's rows as a table and as a figure."""

from pathlib import Path

from exactcbn import files
from exactcbn.render import document as d
from exactcbn.render import figures
from exactcbn.render.styles import PENS
from exactcbn.sweeps.running import Sweep

_MARKERS = "os^D"


def summary(sweep: Sweep) -> d.Document:
    header = [
        "agent",
        "δ",
        "mean error",
        "worst error",
        "edges found",
        "false edges",
        "misses",
        "questions",
        "tightness",
    ]
    rows = [
        [
            *(row.agent, row.delta, f"{float(row.mean_error):.2e}", f"{float(row.worst_error):.2e}"),
            *(f"{float(row.edges_found):.1%}", str(row.false_edges), str(row.misses), f"{row.questions:,}"),
            f"{float(row.tightness):.3f}",
        ]
        for row in sweep.rows
    ]
    verdict = d.Strong(
        "no false edge, and no interval that misses" if sweep.ok else "there are wrong results", sweep.ok
    )
    worlds = d.counted(sweep.rows[0].worlds, "world")
    return d.Document(
        "", [d.table(header, rows, 2), d.Paragraph([f"{worlds}: ", verdict, ". Decimals here are rounded."])]
    )


def plot_sweep(sweep: Sweep, path: files.PathLike) -> Path:
    """Error and the share of edges found against δ, as .svg, .png or .pdf."""
    figures.require_figure(extension := files.extension(path))
    figure = figures.blank(8.4, 3.3)
    errors, edges = figure.subplots(1, 2)
    for i, agent in enumerate(dict.fromkeys(row.agent for row in sweep.rows)):
        rows = sorted((row for row in sweep.rows if row.agent == agent), key=lambda row: row.delta)
        deltas, pen = [float(row.delta) for row in rows], PENS[i]
        style = {"color": f"#{pen.colour}", "marker": _MARKERS[i], "linestyle": (0, pen.dashes) if pen.dashes else "-"}
        errors.plot(deltas, [float(row.mean_error) for row in rows], **style)
        errors.plot(deltas, [float(row.worst_error) for row in rows], markerfacecolor="white", linewidth=0.7, **style)
        edges.plot(deltas, [100 * float(row.edges_found) for row in rows], label=agent, **style)
    errors.set(xscale="log", yscale="log", xlabel=r"regret $\delta$", ylabel="error: mean (filled), worst (open)")
    edges.set(xscale="log", xlabel=r"regret $\delta$", ylabel="edges found (%)", ylim=(-4, 104))
    edges.legend(frameon=False, loc="lower left", title="agent")
    return files.write(path, figures.saved(figure, extension))
