"""Symbols, definitions and bound names: from a tree as written to one that has only symbols left."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from exactcbn import limits
from exactcbn.errors import InputError, LimitError, unknown
from exactcbn.notation import tree as t
from exactcbn.notation.names import FUNCTIONS, is_name, symbol_name
from exactcbn.notation.parser import TOO_DEEP, parse
from exactcbn.notation.printer import literal, show

_BUILT_IN = ("abs", "min", "max")


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str, ...]
    body: t.Tree

    @property
    def head(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" if self.parameters else self.name


@dataclass
class _Argument:
    """What a parameter stands for. It is read where it was written, so no name is captured."""

    tree: t.Tree
    bindings: Bindings
    used: bool = False


Bindings = Mapping[str, _Argument | str]


class Scope:
    """The names that a model or a derivation declares."""

    def __init__(
        self, symbols: Iterable[str], definitions: Mapping[str, str], states: Callable[[str], Sequence[str]]
    ) -> None:
        self.states = states
        self.symbols = tuple(map(symbol_name, symbols))
        self.definitions: dict[str, Definition] = {}
        seen = set()
        for symbol in self.symbols:
            if not is_name(symbol):
                raise InputError(f"symbols: {symbol!r} cannot be a symbol's name")
            if symbol in seen:
                raise InputError(f"symbols: {symbol!r} is declared twice")
            seen.add(symbol)
        for head, body in definitions.items():
            self._define(head, body)

    def _define(self, head: str, text: str) -> None:
        origin = f"define.{head}"
        match parse(head, origin):
            case t.Name(name):
                parameters: tuple[str, ...] = ()
            case t.Call(name, arguments) if name not in FUNCTIONS:
                parameters = tuple({a.name: None for a in arguments if isinstance(a, t.Name)})
                if len(parameters) < len(arguments):
                    raise InputError(f"{origin}: parameters must be distinct names")
            case _:
                raise InputError(f"{origin}: expected a name that is not built in, as in `gap` or `N(q)`")
        if name in self.symbols or name in self.definitions:
            raise InputError(f"{origin}: {name!r} is already a symbol or defined")
        body = parse(text, origin)
        self._check_names(body, parameters)
        self.definitions[name] = Definition(name, parameters, body)

    def _check_names(self, body: t.Tree, parameters: tuple[str, ...]) -> None:
        """Catches a misspelling in a definition that nothing uses, and rules out recursion."""
        nodes = [node for node, _ in t.walk(body)]
        known = {*self.symbols, *self.definitions, *parameters}
        known |= {node.bound for node in nodes if isinstance(node, t.Over)}
        maybe_states: set[int] = set()
        for node in nodes:
            if isinstance(node, t.Call) and node.function not in _BUILT_IN:
                self._definition(node, node.function, len(node.arguments))
                maybe_states.update(map(id, node.arguments))
            elif isinstance(node, t.Name) and node.name not in known and id(node) not in maybe_states:
                raise self._undeclared(node)

    def _undeclared(self, node: t.Name) -> InputError:
        names = [*self.symbols, *self.definitions]
        problem = unknown("symbol", node.name, names) if names else f"unknown symbol {node.name!r}"
        return node.error(f"{problem}; a symbol must be declared in `symbols`, or defined above its use")

    def _definition(self, node: t.Tree, name: str, arguments: int) -> Definition:
        if name in self.symbols:
            raise node.error(f"{name} is a symbol, not a function; * is never implied")
        if name not in self.definitions:
            raise node.error(unknown("function", name, [*_BUILT_IN, *self.definitions]))
        definition = self.definitions[name]
        if len(definition.parameters) != arguments:
            raise node.error(f"{name} is defined as {definition.head}, but has {arguments} arguments here")
        return definition

    def expand(self, tree: t.Tree) -> t.Tree:
        """Write out every definition and every sum, max and min over states."""
        return _Expansion(self, tree).visit(tree, {}, 0)

    def used(self, trees: Iterable[t.Tree]) -> list[Definition]:
        """The definitions that the trees mention, directly or not, in the author's order."""
        found: set[str] = set()
        pending = list(trees)
        while pending:
            for node, _ in t.walk(pending.pop()):
                name = getattr(node, "name", None) or getattr(node, "function", "")
                if name in self.definitions and name not in found:
                    found.add(name)
                    pending.append(self.definitions[name].body)
        return [definition for name, definition in self.definitions.items() if name in found]


def _mentioned(node: t.Tree) -> set[str]:
    return {symbol_name(show(part)) for part, _ in t.walk(node) if isinstance(part, t.Name | t.Word)}


def _as_written(node: t.Tree, bindings: Bindings) -> str | None:
    """Nothing if it mentions a parameter or a bound name, which would mean nothing out of place."""
    return show(node) if bindings.keys().isdisjoint(_mentioned(node)) else None


class _Expansion:
    def __init__(self, scope: Scope, root: t.Tree) -> None:
        self.scope, self.root, self.size = scope, root, 0

    def visit(self, node: Any, bindings: Bindings, depth: int) -> Any:
        if isinstance(node, tuple):
            return tuple([self.visit(part, bindings, depth) for part in node])
        if not isinstance(node, t.Tree):
            return node
        self.size += 1
        if self.size > limits.EXPANDED_SIZE:
            message = f"written out, this has more than the limit of {limits.EXPANDED_SIZE:,} parts"
            raise self.root.error(message, LimitError)
        depth += 1
        if depth > limits.NESTING:
            raise self.root.error(f"with its definitions written out, {TOO_DEEP}", LimitError)
        match node:
            case t.Name(name) if name in bindings:
                meaning = bindings[name]
                if isinstance(meaning, str):
                    raise node.error(f"{name} stands for a state here, and states are text, not numbers")
                meaning.used = True
                return self.visit(meaning.tree, meaning.bindings, depth)
            case t.Name(name) if name in self.scope.definitions:
                return self.call(node, name, (), bindings, depth)
            case t.Name(name) if name not in self.scope.symbols:
                raise self.scope._undeclared(node)
            case t.Call(function, arguments) if function not in _BUILT_IN:
                return self.call(node, function, arguments, bindings, depth)
            case t.Over():
                return self.over(node, bindings, depth)
            case t.Is(variable, state):
                named = variable if variable == state else self.node(variable, bindings)  # in D=D, a node and a state
                return replace(node, variable=named, state=self.state(state, bindings, depth))
            case t.Word():
                return self.node(node, bindings)
        parts = {key: self.visit(part, bindings, depth) for key, part in vars(node).items()}
        if isinstance(node, t.Probability | t.Expectation) and node.under:
            parts["written"] = _as_written(node, bindings)
        elif isinstance(node, t.Product):
            parts["operands"] = tuple(
                replace(new, written=_as_written(old, bindings)) if operator == "/" else new
                for operator, old, new in zip(("*", *node.operators), node.operands, parts["operands"])
            )
        return type(node)(**parts)

    def call(self, node: t.Tree, name: str, arguments: tuple[t.Tree, ...], bindings: Bindings, depth: int) -> t.Tree:
        definition = self.scope._definition(node, name, len(arguments))
        inner = {p: _Argument(a, bindings) for p, a in zip(definition.parameters, arguments)}
        body = self.visit(definition.body, inner, depth)
        if not arguments:
            return body
        # An argument that the body ignores was still written, so its denominators still count.
        ignored = [a.tree for a in inner.values() if not a.used and self.has_parts(a.tree, bindings)]
        if ignored:
            return t.Call("", (body, *self.visit(tuple(ignored), bindings, depth)), at=node.at)
        return body

    def has_parts(self, node: t.Tree, bindings: Bindings) -> bool:
        """A lone name may be a state, which cannot be written out."""
        if not isinstance(node, t.Name):
            return any(t.children(node))
        meaning = bindings.get(node.name)
        if isinstance(meaning, _Argument):
            return self.has_parts(meaning.tree, meaning.bindings)
        return meaning is None and node.name in self.scope.definitions

    def over(self, node: t.Over, bindings: Bindings, depth: int) -> t.Tree:
        variable = self.node(node.variable, bindings)
        try:
            states = self.scope.states(variable.text)
        except InputError as error:
            raise variable.error(str(error)) from None
        parts = tuple(self.visit(node.body, {**bindings, node.bound: state}, depth) for state in states)
        if len(parts) == 1:
            return parts[0]
        if node.function == "sum":
            return t.Sum(parts, ("+",) * (len(parts) - 1), at=node.at)
        return t.Call(node.function, parts, at=node.at)

    def node(self, word: t.Tree, bindings: Bindings) -> t.Word:
        """Where a node or a policy is named. A parameter may stand for it; a bound state may not."""
        if not isinstance(word, t.Word | t.Name | t.Number):
            raise word.error("this argument stands where a node or a policy is needed")
        meaning = bindings.get(symbol_name(show(word)))
        if isinstance(meaning, _Argument):
            meaning.used = True
            return self.node(meaning.tree, meaning.bindings)
        return word if isinstance(word, t.Word) else replace(literal(show(word)), at=word.at)

    def state(self, node: t.Tree, bindings: Bindings, depth: int, weights: bool = False) -> Any:
        if isinstance(node, t.Braces):
            pairs = [
                (
                    self.state(key, bindings, depth),
                    self.visit(value, bindings, depth) if weights else self.state(value, bindings, depth, True),
                )
                for key, value in node.pairs
            ]
            return replace(node, pairs=tuple(pairs))
        if not isinstance(node, t.Word | t.Name | t.Number):
            raise node.error("this argument stands where a state is needed")
        if isinstance(node, t.Word) and node.quoted:
            return node
        meaning = bindings.get(symbol_name(show(node)))
        if isinstance(meaning, _Argument):
            meaning.used = True
            return self.state(meaning.tree, meaning.bindings, depth)
        return replace(literal(show(node) if meaning is None else meaning), at=node.at)
