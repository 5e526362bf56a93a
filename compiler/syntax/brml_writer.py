"""Trees as BRML. Mutexes come last, and nothing beyond the 1999 DTD is used unless the rules need it."""

from collections.abc import Container, Iterable

from lxml import etree

from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import LIST, SET, String, quote, show
from courteous.compiler.syntax import build, clp_writer
from courteous.compiler.syntax.brml_conditions import LIKE_A_TERM, is_quoted
from courteous.compiler.syntax.brml_reader import LONGEST_PLAIN_CHAIN, chain_heads
from courteous.compiler.syntax.tree import (
    TRUE,
    Aggregate,
    And,
    Call,
    Choice,
    Declaration,
    Definition,
    Documentation,
    Exists,
    Forall,
    Formula,
    Literal,
    Mutex,
    Naf,
    Or,
    Predicate,
    Priority,
    Rule,
    Ruleset,
    Statement,
    Term,
    Test,
    Var,
)
from courteous.compiler.syntax.xml import Element, write_xml
from courteous.compiler.terms import is_value


def write_brml(ruleset: Ruleset) -> str:
    return write_xml(ruleset_element(ruleset))


def ruleset_element(ruleset: Ruleset) -> Element:
    predicates, functions = build.own_builtin_names(ruleset)
    used = build.builtins_used(ruleset) if predicates or functions else set()
    root, writer = etree.Element("clp"), Writer({p for p in predicates if p.name not in used}, functions - used)
    for statement in sorted(ruleset, key=lambda statement: isinstance(statement, Mutex)):
        writer.statement(root, statement)
    return root


def formula_element(formula: Formula) -> Element:
    return Writer().formula(etree.Element("body"), formula)


def term_element(term: Term) -> Element:
    return Writer().term(etree.Element("value"), term)


def _add(parent: Element, name: str, /, **attributes: str | bool) -> Element:
    element = etree.SubElement(parent, name)
    for key, text in attributes.items():
        if text is not False:
            element.set(key, "yes" if text is True else text)
    return element


def _name(name: str, reserved: bool) -> str:
    return f"'{name}'" if reserved or (name[:1] in ("'", '"') and is_quoted(name, name[0])) else name


def _label(label: Term) -> str:
    if isinstance(label, str):
        return (
            quote(label, "'") if not label or LIKE_A_TERM.fullmatch(label) or build.NUMERAL.fullmatch(label) else label
        )
    text = clp_writer.separate_accents(clp_writer.write_term(label))
    return text if LIKE_A_TERM.fullmatch(text) or build.NUMERAL.fullmatch(text) else f"({text})"


class Writer:
    """Each method adds one element to its parent. `predicates` and `functions` have built-ins' names, unquoted."""

    def __init__(self, predicates: Container[Predicate] = (), functions: Container[str] = ()) -> None:
        self.predicates = predicates
        self.functions = functions

    def statement(self, root: Element, statement: Statement) -> None:
        match statement:
            case Rule(heads, body, label):
                rule = _add(root, "erule", rulelabel=_label(label))
                self._heads(rule, heads)
                if body != TRUE:
                    self.formula(_add(rule, "body"), body)
            case Mutex(left, right, given):
                mutex = _add(root, "mutex")
                self._literal(mutex, "cliteral", left)
                self._literal(mutex, "cliteral", right)
                if given != TRUE:
                    self.formula(_add(mutex, "given"), given)
            case Priority(labels) if len(labels) <= LONGEST_PLAIN_CHAIN and is_value(labels) and not self.functions:
                self._heads(_add(root, "erule"), chain_heads(labels))
            case Priority(labels):
                self._terms(_add(root, "priority"), labels)
            case Declaration(kind, _, columns):
                declaration = _add(root, "declaration", kind=kind, predicate=self._predicate(statement.predicate))
                for column in columns:
                    _add(declaration, "column", name=column.name, type=column.type or False, given=column.bound)
            case Definition(kind, name, parameters, body):
                name = self._predicate(Predicate(name, len(parameters))) if kind == "relation" else self._function(name)
                definition = self._terms(_add(root, "definition", kind=kind, name=name), parameters)
                if isinstance(body, Formula):
                    self.formula(_add(definition, "body"), body)
                elif body is not None:
                    self.term(_add(definition, "value"), body)
            case Documentation(link):
                _add(root, "documentation", link=link)

    def _heads(self, rule: Element, heads: tuple[Literal, ...]) -> None:
        parent = _add(rule, "head") if len(heads) == 1 else _add(_add(rule, "head"), "and")
        for head in heads:
            self._literal(parent, "cliteral", head)

    def _predicate(self, predicate: Predicate) -> str:
        if predicate.name not in BUILTINS:
            return _name(predicate.name, False)
        positive = Predicate(predicate.name, predicate.arity)
        return _name(predicate.name, build.is_test(positive) and positive not in self.predicates)

    def _function(self, name: str) -> str:
        return _name(name, build.is_function(name) and name not in self.functions)

    def _literal(self, parent: Element, kind: str, literal: Literal) -> Element:
        element = _add(parent, kind, predicate=self._predicate(literal.predicate), cneg=literal.predicate.neg)
        return self._terms(element, literal.args)

    def formula(self, parent: Element, formula: Formula) -> Element:
        match formula:
            case Literal():
                return self._literal(parent, "fcliteral", formula)
            case Test(name, args):
                return self._terms(_add(parent, "fcliteral", predicate=name), args)
            case Naf(Literal() | Test() as body):
                element = self.formula(parent, body)
                element.set("fneg", "yes")
                return element
            case Naf(body):
                return self._formulas(_add(parent, "naf"), [body])
            case And(parts):
                return self._formulas(_add(parent, "and"), parts)
            case Or(parts):
                return self._formulas(_add(parent, "or"), parts)
            case Exists(bound, body):
                return self._formulas(self._terms(_add(parent, "exists"), bound), [body])
            case Forall(bound, condition, body):
                return self._formulas(self._terms(_add(parent, "forall"), bound), [condition, body])

    def _formulas(self, element: Element, formulas: Iterable[Formula]) -> Element:
        for formula in formulas:
            self.formula(element, formula)
        return element

    def _terms(self, element: Element, terms: Iterable[Term]) -> Element:
        for term in terms:
            self.term(element, term)
        return element

    def term(self, parent: Element, term: Term) -> Element:
        match term:
            case str():
                spells_more = build.NUMERAL.fullmatch(term) or term == LIST or build.is_function(term, 0)
                return _add(parent, "function", name=_name(term, bool(spells_more)))
            case String():
                return _add(parent, "string", value=str(term))
            case Var(name):
                return _add(parent, "variable", name=f"?{name}")
            case Call(name, args):
                return self._terms(_add(parent, "function", name=name), args)
            case Aggregate(name, value, body):
                return self._formulas(self._terms(_add(parent, "aggregate", name=name), [value]), [body])
            case Choice(branches, otherwise):
                choice = _add(parent, "choice")
                for condition, value in branches:
                    self.term(self._formulas(_add(choice, "case"), [condition]), value)
                return self._terms(choice, [] if otherwise is None else [otherwise])
            case tuple():
                name = term[0] if term[0] in (LIST, SET) else self._function(term[0])
                return self._terms(_add(parent, "function", name=name), term[1:])
        return _add(parent, "function", name=show(term))
