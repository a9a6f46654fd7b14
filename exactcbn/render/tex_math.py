"""Trees as LaTeX mathematics, in the author's order, broken into lines that fit."""

import re
from collections.abc import Iterable, Iterator

from exactcbn.notation import tree as t
from exactcbn.notation.printer import ATOM, precedence, show
from exactcbn.render.tex_text import symbol, upright

LINE = 66
"""The width of a line of displayed mathematics, in the units of `width`, which are about one letter."""
_STACKABLE = 40
_OPERATORS = {
    "==": "=", ":=": ":=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">", "+": "+", "-": "-",
    "and": r"\ \text{and}\ ", "or": r"\ \text{or}\ ", "implies": r"\implies",
}  # fmt: skip
_PRODUCT = precedence(t.Product((), ()))


def width(tree: t.Tree) -> int:
    match tree:
        case t.Product(operands, operators):
            total = 0
            for operator, operand in zip(("*", *operators), operands):
                total = (
                    total + width(operand) + 2 * isinstance(operand, t.Sum)
                    if operator == "*"
                    else max(total, width(operand)) + 1
                )
            return total
        case t.Series(operands, operators):
            return sum(map(width, operands)) + sum(len(op) + 2 if op.isalpha() else 2 for op in operators)
        case t.Call(function, arguments):
            return len(function) + sum(width(argument) + 2 for argument in arguments)
        case t.Over(body=inner) | t.Negative(inner) | t.Not(inner) | t.Power(inner):
            return width(inner) + (6 if isinstance(tree, t.Over) else 2)
    return len(show(tree)) + show(tree).count("=")


class Typesetter:
    """With `flowing`, nothing is tall or unbreakable, so the formula can run on like text.

    Without `stacks` even a short fraction is written with a slash.
    """

    def __init__(self, mathjax: bool = False, flowing: bool = False, stacks: bool = True, breaks: bool = True) -> None:
        self.mathjax, self.flowing, self.stacks = mathjax, flowing, stacks
        self.gap = r"\allowbreak " if flowing and breaks and not mathjax else ""

    def operator(self, name: str) -> str:
        return {"<": r"\lt", ">": r"\gt"}[name] if self.mathjax and name in ("<", ">") else _OPERATORS[name]

    def fenced(self, tex: str, left: str = "(", right: str = ")") -> str:
        if not self.flowing and re.search(r"\\frac|\\sum", tex):
            return rf"\left{left} {tex} \right{right}"
        return f"{left} {tex} {right}" if left[0] == "\\" else f"{left}{tex}{right}"

    def listed(self, trees: Iterable[t.Tree]) -> str:
        return f", {self.gap}".join(map(self.tex, trees))

    def tex(self, tree: t.Tree, least: int = 0) -> str:
        if precedence(tree) >= least:
            return self._tex(tree)
        fenced = self.fenced(self._tex(tree))
        return f"{{{fenced}}}" if self.gap and width(tree) <= _STACKABLE // 3 else fenced

    def _tex(self, tree: t.Tree) -> str:
        match tree:
            case t.Number(text):
                mantissa, _, exponent = text.lower().partition("e")
                digits = self.gap.join(re.findall(".{1,20}", mantissa))
                return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
            case t.Name(name):
                return symbol(name, self.mathjax)
            case t.Word(text):
                return text if len(text) == 1 and text.isascii() and text.isalpha() else upright(text, self.mathjax)
            case t.Product():
                return self._product(tree)
            case t.Series():
                return " ".join(tex for tex, _ in self.pieces(tree, None))
            case t.Negative(operand):
                return "-" + self.tex(operand, _PRODUCT + 2 * isinstance(operand, t.Negative))
            case t.Not(operand):
                return r"\lnot " + self.tex(operand, ATOM)
            case t.Power(base, exponent):
                inner = self.fenced(self.tex(base)) if _is_open(base) else self.tex(base, ATOM)
                return f"{{{inner}}}^{{{exponent}}}" if inner.endswith("'") else f"{inner}^{{{exponent}}}"
            case t.Call("abs", arguments):
                return self.fenced(self.listed(arguments), r"\lvert", r"\rvert")
            case t.Call(function, arguments):
                head = "\\" + function if function in ("min", "max") else function and symbol(function, self.mathjax)
                return head + self.fenced(self.listed(arguments if function else arguments[:1]))
            case t.Over(function, bound, variable, body):
                index = rf"{symbol(bound, self.mathjax)} \in {self.tex(variable)}"
                return rf"\{function}_{{{index}}} {self.tex(body, _PRODUCT)}"
        if self.gap and width(tree) <= _STACKABLE:  # braces keep a short term on one line
            return "{" + Typesetter(self.mathjax, True, self.stacks, breaks=False)._about_a_model(tree) + "}"
        return self._about_a_model(tree)

    def _about_a_model(self, tree: t.Tree) -> str:
        match tree:
            case t.Braces(pairs):
                body = f", {self.gap}".join(rf"{self.tex(old)} \mapsto {self.tex(new)}" for old, new in pairs)
                return rf"\lbrace {body} \rbrace"
            case t.Is(variable, state):
                return f"{self.tex(variable)}{{=}}{self.tex(state)}"
            case t.Do(settings):
                return rf"\mathrm{{do}}({self.listed(settings)})"
            case t.Follow(policy):
                return rf"\mathrm{{follow}}({symbol(policy.text, self.mathjax)})"
            case t.Probability(event, given, under):
                return f"P({self.listed(event)}{self._conditions(given, under)})"
            case t.Expectation(utilities, given, under):
                summed = " + ".join(map(self.tex, utilities))
                return rf"\mathbb{{E}}\lbrack {summed}{self._conditions(given, under)}\rbrack"
        assert isinstance(tree, t.Regret)
        return rf"\mathrm{{regret}}({symbol(tree.policy.text, self.mathjax)}{self._conditions((), tree.under)})"

    def _conditions(self, given: tuple[t.Tree, ...], under: t.Tree | None) -> str:
        return (rf" \mid {self.listed(given)}" if given else "") + (f"; {self.tex(under)}" if under else "")

    def _product(self, tree: t.Product) -> str:
        factors: list[t.Tree | str] = []
        for i, (operator, operand) in enumerate(zip(("*", *tree.operators), tree.operands)):
            so_far = t.Product(tree.operands[: i + 1], tree.operators[:i])
            if operator == "*":
                factors.append(operand)
            elif self.flowing and (width(so_far) > _STACKABLE or not self.stacks):
                gap = self.gap * (width(so_far) > _STACKABLE // 3)  # a short fraction stays on one line
                factors = [f"{self._factors(factors)}/{gap}{self.tex(operand, _PRODUCT + 2)}"]
            else:
                sign = "-" if isinstance(factors[0], t.Negative) else ""
                factors[0] = factors[0].operand if isinstance(factors[0], t.Negative) else factors[0]
                top = (
                    self.tex(factors[0])
                    if len(factors) == 1 and isinstance(factors[0], t.Tree)
                    else self._factors(factors)
                )
                factors = [rf"{sign}\frac{{{top}}}{{{self.tex(operand)}}}"]
        return self._factors(factors)

    def _factors(self, factors: list[t.Tree | str]) -> str:
        result = ""
        for i, factor in enumerate(factors):
            if isinstance(factor, str):
                tex = factor
            elif (i and isinstance(factor, t.Negative)) or (i < len(factors) - 1 and isinstance(factor, t.Over)):
                tex = self.fenced(self.tex(factor))
            else:
                tex = self.tex(factor, _PRODUCT + (self.flowing and i > 0))
            # A dot where side by side would read as one number or name, or as a call.
            dot = re.match(r"[\d.]|\\frac\{\d", tex) or "/" in result[-30:] or r"\mathit" in result[-20:] + tex[:8]
            result += (r" \cdot " if dot else " " + self.gap * (len(tex) > 20)) * bool(result) + tex
        return result

    def pieces(self, tree: t.Series, room: int | None) -> Iterator[tuple[str, int]]:
        """The operands, each after its operator, with their widths. Those wider than `room` are split again."""
        level = precedence(tree)
        for operator, operand in zip(("", *tree.operators), tree.operands):
            lead = operator and self.operator(operator) + " "
            leading = operand.operands[0] if isinstance(operand, t.Product) else operand
            if operator in ("+", "-") and isinstance(leading, t.Negative):
                yield lead + self.fenced(self.tex(operand)), width(operand) + 4
            elif (
                room
                and width(operand) > room
                and isinstance(operand, t.Sum | t.Chain | t.Connective)
                and precedence(operand) > level
            ):
                for i, (tex, size) in enumerate(self.pieces(operand, room)):
                    yield (tex if i else lead + tex), size
            else:
                yield lead + self.tex(operand, level + 1), width(operand) + 3


def _is_open(tree: t.Tree) -> bool:
    """Whether its end would be unclear without brackets."""
    return isinstance(tree, t.Over) or (isinstance(tree, t.Number) and "e" in tree.text.lower())


def inline_math(tree: t.Tree, mathjax: bool = False) -> str:
    return Typesetter(mathjax, flowing=True, stacks=False).tex(tree)


def aligned(tree: t.Tree, mathjax: bool = False) -> list[str] | None:
    """Lines for an `aligned` or `align` environment, or None if some part is too wide for one."""
    setter = Typesetter(mathjax)
    if not isinstance(tree, t.Sum | t.Chain | t.Connective):
        return ["& " + setter.tex(tree)] if width(tree) <= LINE else None
    short = isinstance(tree, t.Chain) and width(tree.operands[0]) <= LINE // 4
    room = LINE - (width(tree.operands[0]) if short else 3)
    pieces = list(setter.pieces(tree, room - 3))
    if any(size > room for _, size in pieces):
        return None
    lines, used = [pieces.pop(0)[0] + " &" if short else "&"], 0
    for tex, size in pieces:
        relation = not tex.startswith(("+", "-"))
        if used and (used + size > room or (short and relation and width(tree) > LINE)):
            lines.append("&" if short and relation else r"&\quad {}")
            used = 0
        lines[-1], used = f"{lines[-1]} {tex}", used + size
    return lines
