"""Statements in BRML."""

from itertools import combinations

from courteous.compiler.errors import Diagnostic, InputError
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.syntax import build
from courteous.compiler.syntax.brml_conditions import ConditionReader, is_quoted, label_term, unquoted
from courteous.compiler.syntax.tokens import MOST_ERRORS
from courteous.compiler.syntax.tree import (
    COLUMN_TYPES,
    EMPTY_LABEL,
    OVERRIDES,
    TRUE,
    Column,
    Definition,
    Documentation,
    Formula,
    Literal,
    Mutex,
    Priority,
    Rule,
    Ruleset,
    Statement,
    Term,
)
from courteous.compiler.syntax.xml import Document, Element, tag
from courteous.compiler.terms import is_value

LONGEST_PLAIN_CHAIN = 8  # a longer one has too many pairs to spell out
_STATEMENTS = ("erule", "mutex", "priority", "declaration", "definition", "documentation")


def read_brml(content: str | bytes, name: str = "<text>") -> Ruleset:
    document = Document(content, name)
    reader = StatementReader(document)
    return build.claim_own(reader.ruleset(document.root), reader.quoted)


def read_sentences(document: Document, element: Element) -> Ruleset:
    """A message's `<clp>`, or one statement. Built-ins keep their names."""
    reader = StatementReader(document)
    return (reader.statement(element),) if tag(element) in _STATEMENTS else reader.ruleset(element)


def read_formula(document: Document, element: Element) -> Formula:
    """A query: a condition, perhaps inside a `<body>`."""
    reader = StatementReader(document)
    return reader.body(element) if tag(element) == "body" else reader.formula(element)


def chain_heads(labels: tuple[Term, ...]) -> tuple[Literal, ...]:
    """What a priority stands for. The 1999 DTD has no chains, so a short one is a rule without a `rulelabel`."""
    return tuple(Literal(OVERRIDES, pair) for pair in combinations(labels, 2))


def _as_chain(rule: Rule) -> Statement:
    if any(head.predicate != OVERRIDES or not is_value(head.args) for head in rule.heads) or rule.body != TRUE:
        return rule
    labels = (rule.heads[0].args[0], *(head.args[1] for head in rule.heads))
    chains = (labels[:length] for length in range(2, LONGEST_PLAIN_CHAIN + 1))
    return next((Priority(chain, rule.at) for chain in chains if chain_heads(chain) == rule.heads), rule)


class StatementReader(ConditionReader):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.quoted: set[str] = set()  # names that are quoted where they are defined

    def ruleset(self, root: Element) -> Ruleset:
        if tag(root) not in ("clp", "brml"):
            raise self.document.unexpected(root, ["clp"])
        links = self.document.attributes(root, optional=["documentation", "link"]).values()
        statements: list[Statement] = [Documentation(link, self.document.at(root)) for link in links]
        errors: list[Diagnostic] = []
        for child in self.document.children(root):
            try:
                statements += self.ruleset(child) if tag(child) == "clp" else [self.statement(child)]
            except InputError as error:
                errors += error.diagnostics
                if len(errors) >= MOST_ERRORS:
                    break
        if errors:
            raise InputError.of(errors)
        return tuple(statements)

    def statement(self, element: Element) -> Statement:
        document, at = self.document, self.document.at(element)
        match tag(element):
            case "erule":
                label = document.attributes(element, optional=["rulelabel"]).get("rulelabel")
                head, *body = self.parts(element, 1, 2, "a <head>, and perhaps a <body>")
                heads = self._heads(self._only_child(head, "head"))
                condition = self.body(body[0]) if body else TRUE
                rule = Rule(heads, condition, label_term(label, at) if label else EMPTY_LABEL, at)
                return _as_chain(rule) if label is None else rule
            case "mutex":
                document.attributes(element)
                left, right, *given = self.parts(element, 2, 3, "two literals, and perhaps a <given>")
                return Mutex(
                    self.literal(left), self.literal(right), self.body(given[0], "given") if given else TRUE, at
                )
            case "priority":
                document.attributes(element)
                return Priority(tuple(map(self.term, self.parts(element, 2, None, "two or more labels"))), at)
            case "declaration":
                name = self._defined(document.attributes(element, "kind", "predicate")["predicate"])
                kind = self.one_of(element, "kind", ["input", "sensor", "effector"])
                return build.declaration(kind, name, [*map(self._column, document.children(element))], at)
            case "definition":
                return self._definition(element)
            case "documentation":
                return Documentation(document.attributes(element, optional=["link"]).get("link", ""), at)
        raise document.unexpected(element, _STATEMENTS)

    def _only_child(self, element: Element, name: str) -> Element:
        if tag(element) != name:
            raise self.document.unexpected(element, [name])
        self.document.attributes(element)
        return self.parts(element, 1, 1, "one term" if name == "value" else "one element; join several with <and>")[0]

    def body(self, element: Element, name: str = "body") -> Formula:
        if tag(element) == name and not (len(element) or self.document.children(element)):
            return TRUE
        return self.formula(self._only_child(element, name))

    def _heads(self, element: Element) -> tuple[Literal, ...]:
        if tag(element) == "and":
            self.document.attributes(element)
            return tuple(head for child in self.parts(element, 1, None, "literals") for head in self._heads(child))
        head = self.literal(element)
        if head.predicate.name in BUILTINS:
            self._defined(element.get("predicate", ""))
        return (head,)

    def _defined(self, name: str) -> str:
        if is_quoted(name):
            self.quoted.add(unquoted(name))
        return unquoted(name)

    def _column(self, element: Element) -> Column:
        if tag(element) != "column":
            raise self.document.unexpected(element, ["column"])
        found = self.document.attributes(element, "name", optional=["type", "given"])
        column_type = self.one_of(element, "type", COLUMN_TYPES) if "type" in found else ""
        return Column(found["name"], column_type, self.flag(element, "given"))

    def _definition(self, element: Element) -> Definition:
        name = self._defined(self.document.attributes(element, "kind", "name")["name"])
        kind = self.one_of(element, "kind", ["function", "relation", "object"])
        children = self.document.children(element)
        body: Term | Formula | None = None
        if children and tag(children[-1]) != "variable":
            last = children.pop()
            body = self.body(last) if kind == "relation" else self.term(self._only_child(last, "value"))
        if children and kind == "object":
            raise self.document.error(children[0], "an object has no parameters")
        return Definition(kind, name, tuple(map(self.variable, children)), body, self.document.at(element))
