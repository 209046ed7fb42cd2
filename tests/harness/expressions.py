"""The expressions of GitHub's workflow files: what stands between ${{ and }}."""

import json
import math
import operator
import re

EMBEDDED = re.compile(r"\$\{\{((?:'[^']*'|[^'])*?)\}\}")
TOKEN = re.compile(r"'(?:[^']|'')*'|-?\d+(?:\.\d+)?|[A-Za-z_][\w-]*|&&|\|\||[=!<>]=|\S")
STATUS_FUNCTIONS = {"success", "failure", "always", "cancelled"}
LITERALS = {"true": True, "false": False, "null": None}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
LOOSEST_FIRST = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))


class Filtered(list):
    """What `.*` gives. A property of it is that property of each item."""


def as_text(value):
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (dict, list)):
        return "Object" if isinstance(value, dict) else "Array"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def as_number(value):
    try:
        return 0 if value in (None, "") else float(value)
    except (TypeError, ValueError):
        return math.nan


def is_true(value):
    return isinstance(value, (dict, list)) or bool(value)


def compare(sign, left, right):
    """Two strings are compared without regard to case, and any other pair as numbers."""
    if isinstance(left, str) and isinstance(right, str):
        return COMPARISONS[sign](left.lower(), right.lower())
    return COMPARISONS[sign](as_number(left), as_number(right))


def member(value, key):
    if isinstance(value, Filtered):
        return Filtered(found for item in value if (found := member(item, key)) is not None)
    if isinstance(value, dict):
        return {name.lower(): item for name, item in value.items()}.get(as_text(key).lower())
    if isinstance(value, list) and 0 <= as_number(key) < len(value):
        return value[int(as_number(key))]
    return None


def contains(whole, part):
    if isinstance(whole, list):
        return any(compare("==", item, part) for item in whole)
    return as_text(part).lower() in as_text(whole).lower()


def format_text(form, *values):
    def replace(found):
        return as_text(values[int(found[1])]) if found[1] else found[0][0]

    return re.sub(r"\{\{|\}\}|\{(\d+)\}", replace, form)


def join(items, separator=","):
    return separator.join(map(as_text, items if isinstance(items, list) else [items]))


FUNCTIONS = {
    "contains": contains,
    "startswith": lambda whole, part: as_text(whole).lower().startswith(as_text(part).lower()),
    "endswith": lambda whole, part: as_text(whole).lower().endswith(as_text(part).lower()),
    "format": format_text,
    "join": join,
    "tojson": lambda value: json.dumps(value, indent=2),
    "fromjson": json.loads,
    "always": lambda: True,
    "cancelled": lambda: False,
}


class Parser:
    """Makes a tree of tuples, in which each node is its operator and its operands."""

    def __init__(self, source):
        self.source, self.tokens = source, TOKEN.findall(source)
        self.tree = self.binary()
        self.require(not self.tokens)

    def require(self, condition):
        if not condition:
            raise ValueError(f"cannot read the expression '{self.source.strip()}'")

    def accept(self, *wanted):
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else None

    def take(self):
        self.require(self.tokens)
        return self.tokens.pop(0)

    def binary(self, level=0):
        if level == len(LOOSEST_FIRST):
            return self.unary()
        tree = self.binary(level + 1)
        while sign := self.accept(*LOOSEST_FIRST[level]):
            tree = (sign, tree, self.binary(level + 1))
        return tree

    def closed_by(self, bracket):
        tree = self.binary()
        self.require(self.accept(bracket))
        return tree

    def unary(self):
        if self.accept("!"):
            return ("!", self.unary())
        tree = self.primary()
        while sign := self.accept(".", "["):
            if sign == "[":
                tree = ("member", tree, self.closed_by("]"))
            elif self.accept("*"):
                tree = ("*", tree)
            else:
                tree = ("member", tree, ("value", self.take()))
        return tree

    def primary(self):
        token = self.take()
        if token == "(":
            return self.closed_by(")")
        if re.fullmatch("'.*'", token, re.S):
            return ("value", token[1:-1].replace("''", "'"))
        if re.match(r"-?\d", token):
            return ("value", float(token))
        if token in LITERALS:
            return ("value", LITERALS[token])
        self.require(re.match(r"\w", token))
        if not self.accept("("):
            return ("context", token.lower())
        arguments = []
        while not self.accept(")"):
            self.require(not arguments or self.accept(","))
            arguments.append(self.binary())
        return ("call", token.lower(), arguments)


def compute(tree, contexts):
    match tree:
        case ("value", value):
            return value
        case ("context", name):
            return contexts[name]
        case ("member", owner, key):
            return member(compute(owner, contexts), compute(key, contexts))
        case ("*", owner):
            items = compute(owner, contexts) or ()
            return Filtered(items.values() if isinstance(items, dict) else items)
        case ("!", operand):
            return not is_true(compute(operand, contexts))
        case ("&&" | "||" as sign, left, right):
            first = compute(left, contexts)
            return compute(right, contexts) if is_true(first) == (sign == "&&") else first
        case ("call", "success" | "failure" as name, _):
            return contexts["job"]["status"] == name
        case ("call", name, arguments):
            return FUNCTIONS[name](*(compute(argument, contexts) for argument in arguments))
        case (sign, left, right):
            return compare(sign, compute(left, contexts), compute(right, contexts))


def evaluate(source, contexts):
    return compute(Parser(source).tree, contexts)


def expand(value, contexts):
    """Fills in a value of a workflow file. One that is a single expression keeps its type."""
    if isinstance(value, dict):
        return {key: expand(item, contexts) for key, item in value.items()}
    if isinstance(value, list):
        return [expand(item, contexts) for item in value]
    if not isinstance(value, str):
        return value
    if (first := EMBEDDED.match(value)) and first.end() == len(value):
        return evaluate(first[1], contexts)
    return EMBEDDED.sub(lambda found: as_text(evaluate(found[1], contexts)), value)


def holds(condition, contexts):
    """Decides an `if`. One that calls no status function asks for success() as well."""
    source = as_text(condition).strip()
    if whole := EMBEDDED.fullmatch(source):
        source = whole[1]
    tokens = TOKEN.findall(source.lower())
    if not any((name, "(") in zip(tokens, tokens[1:]) for name in STATUS_FUNCTIONS):
        source = f"success() && ({source})"
    return is_true(evaluate(source, contexts))
