"""GeNIe's XDSL. In a table the child is fastest, then the last parent."""

from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import product
from xml.etree.ElementTree import Element

from exactcbn.errors import InputError, located, unknown
from exactcbn.formats.markup import only_text, parse_xml, require_known, texts
from exactcbn.formats.network import Network, Variable, decimals, require_count
from exactcbn.model.values import read_name

# Each kind of node, with the element that holds its numbers.
_NODES = {
    "cpt": ("chance", "probabilities"),
    "deterministic": ("chance", "resultingstates"),
    "decision": ("decision", "state"),
    "utility": ("utility", "utilities"),
    "mau": ("utility", "weights"),
}


def read(data: bytes) -> Network:
    root = parse_xml(data, "smile", "XDSL")
    if root.find("dynamic") is not None:
        raise InputError("a dynamic network (<dynamic>) is not supported; unroll it first")
    network, elements = Network(root.get("id", "")), root.findall("nodes/*")
    for element in elements:
        with located(f"node {element.get('id', '')}"):
            if element.tag not in _NODES:
                raise InputError(f"<{element.tag}> nodes are not supported; {', '.join(_NODES)} are")
            kind, numbers = _NODES[element.tag]
            require_known(element, ("state", "parents", "property", numbers))
            network.declare(element.get("id", ""), kind, [s.get("id", "") for s in element.findall("state")])
    by_agrum = any(genie.get("app", "").startswith("aGrUM") for genie in root.iter("genie"))
    sums = {}
    for element, variable in zip(elements, network.variables.values()):
        with located(f"node {variable.name}"):
            parents = " ".join(texts(element, "parents")).split()
            if element.tag == "mau":
                weights = decimals(only_text(element, "weights").split())
                require_count("<weights>", weights, len(parents))
                sums[variable.name] = [(network.find(parent), w) for parent, w in zip(parents, weights)]
                continue
            network.define(variable.name, parents)
            if element.tag != "decision":
                network.fill(variable, _values(network, variable, element))
                if by_agrum:
                    _require_either_order(network, variable)
    _apply_weights(network, sums)
    return network


def _values(network: Network, variable: Variable, element: Element) -> list[Fraction]:
    words = only_text(element, _NODES[element.tag][1]).split()
    if element.tag != "deterministic":
        return decimals(words)
    results = list(map(read_name, words))
    require_count(f"the table of {variable.name}", results, network.size(variable) // len(variable.states))
    for result in results:
        if result not in variable.states:
            raise InputError(unknown("state", result, variable.states))
    return [Fraction(state == result) for result in results for state in variable.states]


def _require_either_order(network: Network, variable: Variable) -> None:
    """aGrUM has the first parent fastest, against the format, and a file cannot show that it has been mended."""
    rows = variable.rows or {}
    keys = (key[::-1] for key in product(*reversed(network.axes(variable))))
    if dict(zip(keys, rows.values())) != rows:
        raise InputError(
            "the order of this table is ambiguous: aGrUM wrote the file, and it takes a node's parents in the "
            "opposite order to GeNIe; save the model from pyAgrum as .bifxml, .bif or .net instead"
        )


def _apply_weights(network: Network, sums: dict[str, list[tuple[Variable, Fraction]]]) -> None:
    """Utility nodes add up here, so each takes its weight in the total and the <mau> nodes go."""
    graph = {name: [part.name for part, _ in parts] for name, parts in sums.items()}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise InputError(f"the graph has a cycle: {' → '.join(error.args[1])}") from None
    weights: dict[str, Fraction] = {}
    for name in reversed(order):
        variable, weight = network.variables[name], weights.get(name, Fraction(1))
        if variable.kind != "utility":
            raise InputError(f"a <mau> node with the {variable.kind} node {name} as a parent is not supported")
        for part, share in sums.get(name, ()):
            weights[part.name] = weights.get(part.name, Fraction(0)) + weight * share
        if name in sums:
            del network.variables[name]
        else:
            variable.rows = {key: weight * value for key, value in (variable.rows or {}).items()}
