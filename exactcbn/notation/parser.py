"""Text to tree. The text is only ever parsed, never evaluated."""

import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from exactcbn import limits
from exactcbn.errors import InputError, LimitError
from exactcbn.notation import numbers
from exactcbn.notation import tree as t
from exactcbn.notation.names import KEYWORDS, composed, is_name, symbol_name

if TYPE_CHECKING:
    from lark import Lark, Token, UnexpectedInput

_SPELLINGS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "–": "-", "×": "*", "·": "*"}
_SERIES = {"sum": t.Sum, "product": t.Product, "chain": t.Chain, "connective": t.Connective}
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_EXPECTED = {
    "NUMBER": "a number or a name", "VARIABLE": "a node", "STATE": "a state", "_IS": "=", "RPAR": ")",
    "RSQB": "]", "RBRACE": "}", "COLON": ":", "COMMA": "a comma", "TIMES": "an operator",
}  # fmt: skip
TOO_DEEP = f"the nesting is deeper than the limit of {limits.NESTING} levels"


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(files(__package__).joinpath("grammar.lark").read_text("utf-8"), parser="lalr")


def parse(text: str, origin: str = "") -> t.Tree:
    """Parse an expression, formula or intervention. Errors give `origin`, the line and the column."""
    from lark import UnexpectedInput

    text = composed(text)
    limits.require(len(text), 10 * limits.EXPANDED_SIZE, "an expression has {} characters")
    unquoted = re.sub(r'"(?:[^"\\]|\\.)*"', lambda match: " " * len(match[0]), text)
    for offset, depth in enumerate(accumulate(_BRACKETS.get(c, 0) for c in unquoted)):
        if depth > limits.NESTING:
            raise t.Spot(text, offset, origin).error(TOO_DEEP, LimitError)
    try:
        parsed = _parser().parse(text)
    except UnexpectedInput as error:
        raise _syntax_error(error, text, origin) from None
    tree = _Builder(text, origin).build(parsed)
    for node, depth in t.walk(tree):
        if depth > limits.NESTING:
            raise node.error(TOO_DEEP, LimitError)
    return tree


def _syntax_error(error: "UnexpectedInput", text: str, origin: str) -> InputError:
    token = getattr(error, "token", None)
    ended = token is not None and token.type == "$END"
    offset = len(text.rstrip()) if ended else error.pos_in_stream or 0
    found = "" if ended else re.findall(r"\w+|\*\*|\S", text[offset : offset + 40])[0]
    accepted = error.interactive_parser.accepts()
    wanted = " or ".join(label for name, label in _EXPECTED.items() if name in accepted)
    after_operand = "TIMES" in accepted
    if found in ("^", "**") and after_operand:
        advice = "^ does not chain; use brackets"
    elif found in ("“", "”", "'", "‘"):
        advice = 'quote a name with straight double quotes, "like this"'
    elif after_operand and (found[:1].isalnum() or found == "("):
        advice = "* is never implied"
    elif advice := numbers.hint(text[max(0, offset - 1) : offset + 2]).removeprefix("; "):
        pass
    elif "_IS" in accepted and found == ")":
        advice = "expected =; a named intervention goes after a semicolon, as in P(Y=1; σ)"
    elif found and not after_operand and accepted & {"_IS", "COMMA"}:
        advice = f"expected {wanted}; a name with spaces or punctuation goes in double quotes"
    else:
        advice = f"expected {wanted or 'something else'}"
    problem = f"unexpected {found!r}" if found else "the text ends too soon"
    return t.Spot(text, offset, origin).error(f"{problem}: {advice}")


class _Builder:
    """One method for each rule of the grammar."""

    def __init__(self, text: str, origin: str) -> None:
        self.text, self.origin = text, origin

    def build(self, parsed: Any) -> t.Tree:
        built: dict[int, Any] = {}
        for node in parsed.iter_subtrees():  # leaves first, and without recursion
            parts = [built.get(id(child), child) for child in node.children]
            if node.data in _SERIES:
                built[id(node)] = self.series(_SERIES[node.data], parts)
            else:
                built[id(node)] = getattr(self, node.data)(*parts)
        return built[id(parsed)]

    def spot(self, token: "Token") -> t.Spot:
        return t.Spot(self.text, token.start_pos or 0, self.origin)

    def series(self, kind: type[t.Series], parts: list[Any]) -> t.Tree:
        operators = tuple(_SPELLINGS.get(token, str(token)) for token in parts[1::2])
        if "!=" in operators and len(operators) > 1:
            raise self.spot(parts[1 + 2 * operators.index("!=")]).error("!= does not chain; use `and`")
        return kind(tuple(parts[::2]), operators, at=parts[0].at)

    def number(self, token: "Token") -> t.Number:
        try:
            return t.Number(str(token), numbers.read_decimal(token), at=self.spot(token))
        except InputError as error:
            raise self.spot(token).error(str(error), type(error)) from None

    def identifier(self, token: "Token") -> str:
        name = symbol_name(token)
        if name in KEYWORDS:
            raise self.spot(token).error(f"`{name}` needs a formula on each side")
        if not is_name(name):
            raise self.spot(token).error(f"{name!r} is not a name; a power is written x^2")
        return name

    def name(self, token: "Token") -> t.Name:
        return t.Name(self.identifier(token), at=self.spot(token))

    def word(self, token: "Token") -> t.Word:
        if token.type == "QUOTED":
            return t.Word(re.sub(r'\\([\\"])', r"\1", token[1:-1]), True, at=self.spot(token))
        return t.Word(str(token), at=self.spot(token))

    def negation(self, token: "Token", operand: t.Tree) -> t.Tree:
        return t.Not(operand, at=self.spot(token))

    def negative(self, token: "Token", operand: t.Tree) -> t.Tree:
        return t.Negative(operand, at=self.spot(token))

    def positive(self, token: "Token", operand: t.Tree) -> t.Tree:
        return replace(operand, at=self.spot(token))

    def exponent(self, *tokens: "Token") -> int:
        value, spot = self.number(tokens[-1]).value, self.spot(tokens[-1])
        if not tokens[-1].isdigit():
            raise spot.error("an exponent must be an integer literal")
        if value > limits.DEGREE:
            raise spot.error(f"the exponent is past the limit of {limits.DEGREE:,}", LimitError)
        return -int(value) if tokens[0].type == "MINUS" else int(value)

    def power(self, base: t.Tree, token: "Token", exponent: int) -> t.Tree:
        return t.Power(base, exponent, at=self.spot(token))

    def call(self, token: "Token", *arguments: t.Tree) -> t.Tree:
        return t.Call(self.identifier(token), arguments, at=self.spot(token))

    def over(self, token: "Token", bound: "Token", variable: t.Word, body: t.Tree) -> t.Tree:
        if token not in ("sum", "max", "min"):
            raise self.spot(token).error("only sum, max and min range over states")
        return t.Over(str(token), self.identifier(bound), variable, body, at=self.spot(token))

    def probability(self, token: "Token", event: Any, given: Any, under: t.Tree | None) -> t.Tree:
        return t.Probability(event, given or (), under, at=self.spot(token))

    def expectation(self, token: "Token", utilities: Any, given: Any, under: t.Tree | None) -> t.Tree:
        return t.Expectation(utilities, given or (), under, at=self.spot(token))

    def regret(self, token: "Token", policy: t.Word, under: t.Tree | None) -> t.Tree:
        return t.Regret(policy, under, at=self.spot(token))

    def follow(self, token: "Token", policy: t.Word) -> t.Tree:
        return t.Follow(policy, at=self.spot(token))

    def do(self, token: "Token", *settings: t.Is) -> t.Tree:
        return t.Do(settings, at=self.spot(token))

    def braces(self, token: "Token", *parts: Any) -> t.Tree:
        return t.Braces(tuple(zip(parts[::2], parts[1::2])), at=self.spot(token))

    def equation(self, variable: t.Word, state: t.Word | t.Braces) -> t.Tree:
        return t.Is(variable, state, at=variable.at)

    def under(self, mixture: t.Tree) -> t.Tree:
        return mixture

    def utilities(self, *parts: Any) -> tuple[t.Tree, ...]:
        return parts[::2]

    def event(self, *parts: t.Tree) -> tuple[t.Tree, ...]:
        return parts

    given = event
