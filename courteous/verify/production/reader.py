"""Production rules and claims about them, as text."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from courteous.compiler.errors import InputError
from courteous.compiler.pipeline import Compiler
from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import Row
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.clp_conditions import ConditionParser, is_word
from courteous.compiler.syntax.clp_writer import write_term
from courteous.compiler.syntax.tree import TRUE, Literal, Predicate, Rule, Term, Var
from courteous.compiler.terms import is_pattern, is_value, variables_in
from courteous.problem import Problem
from courteous.results import row_order
from courteous.settings import Settings
from courteous.tables import Facts, split_facts
from courteous.verify.options import Path, fact_list, read_sources
from courteous.verify.production.formulas import (
    HALTED,
    INITIALLY,
    SAME,
    Connective,
    Formula,
    closed,
    conjunction,
    disjunction,
    exists,
    forall,
    negation,
    variables_of,
)
from courteous.verify.production.system import Claim, Production, System

_ARROWS = ("-", "\u2192", "\u27f6")
_NO_ARITHMETIC = "production rules match and add atoms, and do not compute or compare"
_RULE_HINT = "a rule is `<name> a(?X), not b(?X) -> c(?X).`"


def load_productions(*paths: Path) -> System:
    """Read files of production rules, assumptions and properties as one system."""
    return _read(read_sources(paths))


def parse_productions(text: str, name: str = "<text>") -> System:
    return _read([Source(text, name)])


def _read(sources: list[Source]) -> System:
    system = System()
    for source in sources:
        system += _Parser(source).system(len(system.rules))
    return system


def with_assumptions(system: System, texts: Iterable[str]) -> System:
    """The system, ready for use."""
    if not system.rules:
        raise InputError("there are no production rules", hint=_RULE_HINT)
    return system + System(assumptions=tuple(read_claim(text, name="<assumption>") for text in texts))


def read_claim(text: str, kind: str = "always", name: str = "<claim>") -> Claim:
    parser = _Parser(Source(text, name))
    claim = parser.claim(kind)
    parser.accept(".")
    if parser.peek():
        raise parser.unexpected("the end")
    return claim


def read_memory(system: System, facts: Facts, settings: Settings) -> dict[Predicate, list[Row]]:
    """Tables and files of facts, read as for any rules that have the system's atoms."""
    facts = fact_list(facts)
    statements, _ = split_facts(facts)
    stated = [statement for statement in statements if isinstance(statement, Rule)]
    uses = [Rule((Literal(Predicate("uses", 0, False, "verify")),), Literal(a.predicate, a.args)) for a in system.atoms]
    tables = Problem(Compiler(tuple(uses)), facts, settings, open_inputs=True).tables
    memory = {predicate: set(table.rows) for predicate, table in tables.items()}
    for rule in stated:
        for head in rule.heads:
            if rule.body != TRUE or not is_value(head.args):
                raise InputError("a working memory holds plain facts only", rule.at)
            memory.setdefault(head.predicate, set()).add(head.args)
    return {predicate: sorted(rows, key=row_order) for predicate, rows in memory.items()}


class _Parser(ConditionParser):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._anonymous = count(1)
        self._role = ""
        self._names_anonymous = False

    def system(self, earlier: int) -> System:
        rules: list[Production] = []
        mutexes, assumptions, properties = [], [], []
        while self.peek():
            if self._keyword("assume"):
                assumptions.append(self.claim("always"))
            elif self._keyword("always", "never", "finally"):
                properties.append(self.claim(self.peek(-1).lower()))
            elif self._keyword("mutex"):
                mutexes.append(self.claim("never").breach)
            else:
                rules.append(self._rule(earlier + len(rules) + 1))
            self.expect(".", "a statement ends with a full stop")
        return System(tuple(rules), tuple(mutexes), tuple(assumptions), tuple(properties))

    def _keyword(self, *words: str) -> bool:
        return self.peek(1) not in _ARROWS and self.accept_prefix(*words)

    def term(self) -> Term:
        """Every name is data here, a built-in's too."""
        at, term = self.here, self._data()
        if not is_pattern(term) or self.peek() in ("+", "-", "*", "/", "<", "<=", ">", ">="):
            raise InputError(_NO_ARITHMETIC, at)
        return term

    def _data(self) -> Term:
        token, at = self.peek(), self.here
        if token.startswith("?"):
            variable = self.variable()
            return Var(f"_{next(self._anonymous)}#", at) if self._names_anonymous and not variable.name else variable
        if is_word(token) or (token[:1] == "'" and len(token) > 1):
            name = self.name()
            args = self.separated(self.term, ")") if self.accept("(") else ()
            return (name, *args) if args else name
        return super().term()

    def _atom(self) -> Atom:
        if self.peek() == "HALT":
            self.take()
            return HALTED
        if self.peek().startswith("?"):
            raise InputError(_NO_ARITHMETIC, self.here)
        literal = self.literal()
        return Atom(literal.predicate._replace(role=self._role), literal.args)

    def _rule(self, number: int) -> Production:
        at, name = self.here, f"rule{number}"
        if self.accept("<"):
            name = self.name("the rule's name")
            self.expect(">")
        self._names_anonymous = True
        conditions = () if self.peek() in _ARROWS else self._listed(True)
        if self.peek() not in _ARROWS:
            raise self.unexpected("`,` or `->`", _RULE_HINT)
        if self.take() == "-":
            self.accept("-")
            self.expect(">", _RULE_HINT)
        rule = Production(name, conditions, () if self.peek() == "." else self._listed(False), at)
        self._names_anonymous = False
        for variable in variables_of((*rule.conditions, *rule.added)):
            if variable not in rule.variables:
                shown = "?" if variable.name.endswith("#") else write_term(variable)
                hint = "each variable must occur on the left, in an atom without `not`"
                raise InputError(f"nothing gives {shown} a value", variable.at, hint)
        return rule

    def _listed(self, is_left: bool) -> tuple[Atom, ...]:
        atoms: list[Atom] = []
        while not atoms or self.accept(",") or self.accept("and"):
            at, absent = self.here, self._keyword("not", "naf")
            if absent and not is_left:
                raise InputError("a rule cannot add `not`", at, "to delete an atom, match it and do not add it back")
            atom = self._atom()
            if atom == HALTED and is_left:
                raise InputError("HALT belongs on the right of a rule", at)
            self._refuse_bracketed_not(atom, at)
            atoms.append(atom.negated if absent else atom)
        return tuple(dict.fromkeys(atoms))

    def _refuse_bracketed_not(self, atom: Atom, at: Position) -> None:
        if atom.predicate.name.lower() == "not" and self.tokens[at[1]][0] != "'":
            raise InputError("`not` takes no brackets here", at, "write `not p(?X)`")

    def claim(self, kind: str) -> Claim:
        at = self.here
        if self._keyword("always", "never", "finally"):
            kind = self.peek(-1).lower()
        start = self.index
        formula = self._formula()
        breach = formula if kind == "never" else negation(formula)
        return Claim(f"{kind} {self._text(start)}", closed(breach), kind == "finally", at)

    def _text(self, start: int) -> str:
        """What has been read since then, on one line and without its comments."""
        words = [self.tokens[start]]
        for index in range(start + 1, self.index):
            apart = self.offsets[index] > self.offsets[index - 1] + len(self.tokens[index - 1])
            words.append(" " * apart + self.tokens[index])
        return "".join(words)

    def _formula(self) -> Formula:
        with self.nested():
            left = self._disjunction()
            if self.accept("implies"):
                return disjunction(negation(left), self._formula())
            if not (self.accept("iff") or self.accept("xor")):
                return left
            differ, right = self.peek(-1).lower() == "xor", self._disjunction()
            if self.peek().lower() in ("implies", "iff", "xor"):
                raise InputError("this could be read in two ways", self.here, "put brackets around one part")
            return Connective("iff", (left, negation(right) if differ else right))

    def _disjunction(self) -> Formula:
        branches = [[self._operand()]]
        while self.accept("and") or self.accept("or"):
            if self.peek(-1).lower() == "or":
                branches.append([])
            branches[-1].append(self._operand())
        return disjunction(*(conjunction(*branch) for branch in branches))

    def _operand(self) -> Formula:
        with self.nested():
            if self.accept("not") or self.accept("naf"):
                return negation(self._operand())
            if self.accept("initially"):
                outer, self._role = self._role, INITIALLY
                found, self._role = self._operand(), outer
                return found
            if self.peek().lower() in ("exists", "forall") and self.peek(1).startswith("?"):
                return self._quantified_formula()
            if self.accept("("):
                return self._bracketed()
            after = self.after_brackets(self.index + 1) if self.peek(1) == "(" else self.peek(1)
            if self.peek().startswith("?") or after in ("=", "!="):
                return self._equation()
            return self._claimed_atom()

    def _bracketed(self) -> Formula:
        inner = self._formula()
        self.expect(")")
        return inner

    def _quantified_formula(self) -> Formula:
        quantifier = forall if self.take().lower() == "forall" else exists
        bound = [self.variable()]
        while self.accept(","):
            bound.append(self.variable())
        self.expect("(")
        return quantifier(bound, self._bracketed())

    def _claimed_atom(self) -> Formula:
        """`?` stands for some value, so `not p(?)` says that there is none."""
        self._names_anonymous = True
        atom, self._names_anonymous = self._atom(), False
        return exists((variable for variable in variables_of([atom]) if variable.name.endswith("#")), atom)

    def _equation(self) -> Formula:
        at, left = self.here, self.term()
        if self.peek() not in ("=", "!="):
            raise self.unexpected("`=` or `!=`")
        positive = self.take() == "="
        sides: tuple[Any, ...] = (left, self.term())
        if any(side == Var("") or (type(side) is tuple and variables_in(side)) for side in sides):
            raise InputError("`=` and `!=` compare named variables and terms without variables", at)
        return Atom(SAME, sides, positive)
