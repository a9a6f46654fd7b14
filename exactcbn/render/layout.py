"""Where to draw a diagram's nodes: in layers, with long edges led between the nodes of the layers they pass."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean

import networkx as nx

from exactcbn.render.document import Graph

PAGE = (15.0, 17.0)
_LAYER_GAP, _NODE_GAP, _SWEEPS = 0.8, 0.45, 12
_LEGIBLE = 1.6
"""How many times smaller a diagram may be drawn."""
Pair = tuple[float, float]


@dataclass(frozen=True)
class Layout:
    """In centimetres, with y downward."""

    centres: dict[str, Pair]
    sizes: dict[str, Pair]
    bends: dict[tuple[str, str], list[Pair]]
    extent: Pair


def _size(name: str, kind: str) -> Pair:
    text = 0.17 * len(name)
    if kind == "utility":
        return (1.2, 1.2) if len(name) < 3 else (1.5 * text + 0.9, 1.25)
    return max(0.9, text + 0.45 if kind == "decision" else 1.2 * text + 0.45), 0.9


def layout(graph: Graph, page: Pair = PAGE) -> Layout:
    """Left to right, unless that would be too small to read and top to bottom fits the page better."""
    options = [_layered(graph, along) for along in (0, 1)]
    return min(options, key=lambda found: max(_LEGIBLE, found.extent[0] / page[0], found.extent[1] / page[1]))


def _layered(graph: Graph, along: int) -> Layout:
    dag = nx.DiGraph()
    dag.add_nodes_from(graph.kinds)
    dag.add_edges_from(graph.edges)
    depth: dict[Hashable, int] = {n: i for i, layer in enumerate(nx.topological_generations(dag)) for n in layer}
    for name in reversed(list(nx.topological_sort(dag))):
        if dag.out_degree(name) > dag.in_degree(name):
            depth[name] = min(depth[child] for child in dag.successors(name)) - 1
    sizes = {name: _size(name, kind) for name, kind in graph.kinds.items()}
    breadth: dict[Hashable, float] = {name: size[1 - along] for name, size in sizes.items()}
    woven, lanes = nx.empty_graph(graph.kinds), {}
    for edge in graph.edges:
        lanes[edge] = [(edge, i) for i in range(depth[edge[0]] + 1, depth[edge[1]])]
        depth |= {lane: lane[1] for lane in lanes[edge]}
        breadth |= dict.fromkeys(lanes[edge], 0.0)
        nx.add_path(woven, [edge[0], *lanes[edge], edge[1]])
    layers = [[node for node in woven if depth[node] == i] for i in range(max(depth.values()) + 1)]
    across = _spread(woven, layers, breadth)
    spans, start = [], 0.0
    for layer in layers:
        spans.append((start, start + max((sizes[n][along] for n in layer if n in sizes), default=0)))
        start = spans[-1][1] + _LAYER_GAP + 0.08 * len(layer)

    def point(first: float, second: float) -> Pair:
        return (second, first) if along else (first, second)

    centres = {name: point(mean(spans[depth[name]]), across[name]) for name in sizes}
    bends = {edge: [point(end, across[n]) for n in lane for end in spans[n[1]]] for edge, lane in lanes.items()}
    return Layout(centres, sizes, bends, point(spans[-1][1], max(across[n] + breadth[n] / 2 for n in across)))


def _spread(woven: nx.Graph, layers: list[list[Hashable]], breadth: dict[Hashable, float]) -> dict[Hashable, float]:
    """Draw each node towards the mean of its neighbours, sweeping forth and back, and keep them apart."""
    across = {node: float(i) for layer in layers for i, node in enumerate(layer)}
    for sweep in range(_SWEEPS):
        done: set[Hashable] = set()
        for layer in layers[:: 1 if sweep % 2 else -1]:
            near = {n: [m for m in woven[n] if m in done or sweep >= _SWEEPS - 4] or [n] for n in layer}
            wish = {node: mean(across[other] for other in near[node]) for node in layer}
            layer.sort(key=wish.__getitem__)
            low, high = dict(wish), dict(wish)
            for a, b in pairwise(layer):
                high[b] = max(high[b], high[a] + (breadth[a] + breadth[b]) / 2 + _NODE_GAP)
            for b, a in pairwise(reversed(layer)):
                low[a] = min(low[a], low[b] - (breadth[a] + breadth[b]) / 2 - _NODE_GAP)
            across |= {node: (low[node] + high[node]) / 2 for node in layer}
            done.update(layer)
    top = min(across[node] - breadth[node] / 2 for node in across)
    return {node: value - top for node, value in across.items()}
