"""Lets KIF's higher-order operators reach a ruleset's own relations and functions.

With `p/1` and `q/1`, `relationHolds(?R, a)` becomes `(?R = p and p(a)) or (?R = q and q(a))`, with one more
branch for the built-ins. `map`, `denotation` and `true` follow the shape of a value, so they become definitions.
"""

from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from courteous.compiler.analysis.bindings import bound_by
from courteous.compiler.analysis.survey import Survey, are_propositions
from courteous.compiler.errors import InputError
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.passes.normalize import Normalizer
from courteous.compiler.runtime.expressions import builtin_named, is_expression
from courteous.compiler.runtime.lists import is_list
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import LIST, String
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.clp_reader import read_clp
from courteous.compiler.syntax.tree import (
    Aggregate,
    And,
    Call,
    Choice,
    Definition,
    Exists,
    Forall,
    Formula,
    Literal,
    Mutex,
    Naf,
    Predicate,
    Rule,
    Statement,
    Term,
    Test,
    Var,
    conjoin,
    disjoin,
)
from courteous.compiler.syntax.walk import map_parts, relocate, rewrite, variables, walk
from courteous.compiler.terms import is_pattern

_FUNCTIONS = ("quoted", "denotation", "functionValue", "applyFunction", "mapFunction")
HIGHER_ORDER = frozenset([*_FUNCTIONS, "isTrue", "relationHolds", "isRelation", "isFunction"])
# Each `if` below tests one built-in, so that what is asked on demand stays exact inside a cycle through negation.
_MAP = """define '{name}'(?F, {lists}) = if [{lists}] = [{empties}] then []
    else prepend(functionValue({function}, {firsts}), '{name}'(?F, {rests}))."""
_DENOTATION = """define '#denotation'(?E) =
    if naf isList(?E) then '#otherwise'
    else if ?E = [] then ?E
    else if [firstItem(?E), length(?E)] = [quote, 2] then nth(?E, 2)
    else if firstItem(?E) = 'if' then '#denotation'(nth(?E, if isTrue(nth(?E, 2)) then 3 else 4))
    else if subsetOf([firstItem(?E)], [cond, setofall, the]) then '#otherwise'
    else applyFunction(firstItem(?E), mapFunction('#denotation', butFirst(?E)))."""
_TRUTH = """define '#true'(?E) <- ?E = true or (naf isSymbol(?E) and ?R = firstItem(?E) and ?Parts = butFirst(?E) and (
    ?E = ['and']
    or (?R = 'and' and ?Parts != [] and '#true'(firstItem(?Parts)) and '#true'(prepend(?R, butFirst(?Parts))))
    or (?R = 'or' and itemOf(?Part, ?Parts) and '#true'(?Part))
    or (member(?R, ['not', 'naf']) and naf '#true'(firstItem(?Parts)))
    or (?R = '<=' and '#true'(['or', firstItem(?Parts), ['not', prepend('and', butFirst(?Parts))]]))
    or (?R = '=>' and '#true'(prepend('<=', reverseList(?Parts))))
    or (areDisjoint([?R], ['and', 'or', 'not', 'naf', '<=', '=>']) and ?Args = mapFunction(denotation, ?Parts)
        and '#otherwise')))."""


def expand_higher_order(survey: Survey, queries: tuple[Rule, ...] = ()) -> tuple[Survey, tuple[Rule, ...]]:
    """The survey of the expanded ruleset, and the expanded queries. With nothing to expand, both are as given."""
    statements: list[Statement] = [*survey.rules, *survey.mutexes, *survey.definitions, *queries]
    found = set(map(id, filter(is_higher, statements)))
    if not found:
        return survey, queries
    expander = _Expander(survey)

    def expanded(statement: Any) -> Any:
        return expander.statement(statement) if id(statement) in found else statement

    ruleset, asked = tuple(map(expanded, survey.ruleset)), tuple(map(expanded, queries))
    return Survey((*ruleset, *filter(None, expander.helpers.values()))), asked


def is_higher(statement: Statement) -> bool:
    """Whether it uses a higher-order operator."""
    if type(statement) is Rule and type(statement.label) is str and are_propositions(statement.heads):
        body = statement.body
        if are_propositions(body.parts if type(body) is And else (body,)):  # spares a large theory the walk
            return False
    return any(type(part) in (Call, Test) and part.name in HIGHER_ORDER for part in walk(statement))


def _equal(left: Term, right: Term) -> Test:
    return Test("equals", (left, right))


class _Expander:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.objects = {
            name for name, each in survey.functions.items() if each.body is not None and not each.parameters
        }
        self.functions = {
            name: len(each.parameters) for name, each in survey.functions.items() if each.kind != "object"
        }
        named = [Predicate(each.name, len(each.parameters)) for each in survey.definitions if each.kind == "relation"]
        known = {*survey.concluded, *survey.used, *survey.declarations, *named}
        self.relations = sorted(predicate for predicate in known if not predicate.neg and not predicate.role)
        self.helpers: dict[str, Definition | None] = {}
        self.numbers = count(1)

    @cached_property
    def needs(self) -> dict[Predicate, Iterable[int]]:
        """The arguments that must be known before a relation can be asked."""
        computed = [each for each in self.survey.functions.values() if each.body is not None]
        inputs = {Predicate(each.name, len(each.parameters) + 1): range(len(each.parameters)) for each in computed}
        return {**Normalizer(self.survey).on_demand, **inputs}

    def statement(self, statement: Any) -> Any:
        if isinstance(statement, Definition):
            return map_parts(lambda part: self.expand(part, set(statement.parameters)), statement)
        body = statement.body if isinstance(statement, Rule) else statement.given
        bound = bound_by(
            conjoin(body, statement.left, statement.right) if isinstance(statement, Mutex) else body, set()
        )
        return map_parts(lambda part: self.expand(part, bound), statement)

    def expand(self, node: Any, bound: Set[Var]) -> Any:
        """`bound` holds the variables that get their values without the help of a higher-order relation."""
        match node:
            case Call("quoted", (value,)) if is_expression(value):
                return self.protected(value)
            case Call("denotation", (expression,)) | Test("isTrue", (expression,)):
                if (spelt := self._spelt(expression, node)) is not None:
                    return self.expand(spelt, bound)
            case And():
                bound = bound_by(node, bound)
            case Aggregate(_, _, body):
                bound = bound_by(body, bound)
            case Exists(local, _):
                bound = bound - set(local)
            case Forall(local, condition, _):
                bound = bound_by(condition, bound - set(local))
            case Choice(branches, otherwise, at):
                cases = tuple(self.expand(branch, bound_by(branch[0], bound)) for branch in branches)
                return Choice(cases, self.expand(otherwise, bound), at)
        node = map_parts(lambda part: self.expand(part, bound), node)
        if isinstance(node, Call | Test) and node.name in HIGHER_ORDER and BUILTINS[node.name].accepts(len(node.args)):
            return self._function(node) if isinstance(node, Call) else self._relation(node, bound)
        return node

    def protected(self, value: Any) -> Term:
        """A term for this very value, in which no defined name will be replaced."""
        if isinstance(value, tuple):
            return (value[0], *map(self.protected, value[1:]))
        return Call("toSymbol", (String(value),)) if isinstance(value, str) and value in self.objects else value

    def _written(self, term: Any) -> Any:
        """The expression, if the term spells all of it out."""
        if isinstance(term, Call) and term.name == "quoted" and len(term.args) == 1:
            return term.args[0]
        if is_list(term):
            return (LIST, *map(self._written, term[1:]))
        return None if isinstance(term, str) and term in self.objects else term

    def _in_kif(self, expression: Any) -> Any:
        if not is_list(expression) or len(expression) == 1 or expression[1] == "quote":
            return expression
        name = expression[1]
        own = name in self.functions or any(name == predicate.name for predicate in self.relations)
        return (LIST, BUILTINS[name].kif if name in BUILTINS and not own else name, *map(self._in_kif, expression[2:]))

    def _spelt(self, term: Term, use: Call | Test) -> Term | Formula | None:
        """The term or sentence that a written-out expression spells, with variables of its own."""
        from courteous.compiler.syntax import kif_reader, kif_writer

        if not is_expression(expression := self._written(term)):
            return None
        source, number = Source(kif_writer.write_expression(self._in_kif(expression))), next(self.numbers)
        with suppress(InputError):  # it then fails if it is ever evaluated
            read = kif_reader.read_term if isinstance(use, Call) else kif_reader.read_formula
            spelt: Any = relocate(read(source, self.relations, self.functions), use.at)
            spelt = rewrite(lambda v: Var(f"{v.name}'{number}", v.at) if type(v) is Var and v.name else v, spelt)
            local = tuple(free_variables(spelt))
            return Exists(local, spelt) if local and isinstance(use, Test) else spelt
        return None

    def _fresh(self, many: int, at: Position | None) -> tuple[Var, ...]:
        return tuple(Var(f"argument'{next(self.numbers)}", at) for _ in range(many))

    def _named(self, args: Iterable[Term], at: Position | None) -> tuple[tuple[Term, ...], dict[Var, Term]]:
        """Each computed argument as a new variable, so that no branch repeats it."""
        pairs = [(each if is_pattern(each) else self._fresh(1, at)[0], each) for each in args]
        return tuple(name for name, _ in pairs), {n: each for n, each in pairs if isinstance(n, Var) and n is not each}

    def _helper(self, name: str, text: str, at: Position | None, otherwise: Callable[[], Any] = str) -> str:
        """Add a definition, once. `otherwise` is put in as it is, where the text has that word."""

        def filled(part: Any) -> Any:
            return otherwise() if part in ("#otherwise", Literal(Predicate("#otherwise", 0))) else part

        if name not in self.helpers:
            self.helpers[name] = None  # it may use itself
            [definition] = relocate(read_clp(Source(text)), at)
            self.helpers[name] = relocate(rewrite(filled, self.statement(definition)), at)
        return name

    def _is_name(self, term: Term) -> bool:
        return isinstance(term, str) and term not in self.objects

    def _function(self, call: Call) -> Term:
        first, *args = call.args
        at = call.at
        if call.name == "denotation" and (self.survey.functions or self.relations):
            return (self._helper("#denotation", _DENOTATION, at, self._word_value), first)
        arities = self.functions
        if self._is_name(first):
            if first == "#denotation" or (first == "denotation" and first not in arities):
                first = self._helper("#denotation", _DENOTATION, at, self._word_value)
                arities = {first: 1}
            arities = {name: arity for name, arity in arities.items() if name == first}
        if not arities or call.name in ("quoted", "denotation"):
            return call
        if call.name == "mapFunction":
            return self._map(first, args, at)
        if call.name == "functionValue" and self._is_name(first):
            return (first, *args) if args else first
        (first, *args), computed = self._named((first, *args), at)
        branches: list[tuple[Formula, Term]] = []
        for name, arity in arities.items():
            if call.name == "applyFunction":
                fits = _equal((LIST, first, Call("length", (args[0],), at)), (LIST, self.protected(name), arity))
                branches.append((fits, (name, *(Call("nth", (args[0], n + 1), at) for n in range(arity)))))
            elif len(args) == arity:
                branches.append((_equal(first, self.protected(name)), (name, *args)))
        rest = replace(call, args=(first, *args))
        choice = Choice(tuple(branches), rest, at) if branches else rest
        return Choice(((conjoin(*map(_equal, computed, computed.values())), choice),), None, at) if computed else choice

    def _word_value(self) -> Term:
        word = Var("E")
        objects = tuple((_equal(word, self.protected(name)), name) for name in sorted(self.objects))
        return Choice(objects, Call("denotation", (word,))) if objects else Call("denotation", (word,))

    def _map(self, function: Term, args: list[Term], at: Position | None) -> Term:
        from courteous.compiler.syntax.clp_writer import write_term

        fixed = write_term(function) if self._is_name(function) else "?F"
        name = f"#map{len(args)}-{fixed.encode().hex()}"
        fields = {"lists": "?L{}", "empties": "[]", "firsts": "firstItem(?L{})", "rests": "butFirst(?L{})"}
        listed = {field: ", ".join(map(each.format, range(len(args)))) for field, each in fields.items()}
        return (self._helper(name, _MAP.format(name=name, function=fixed, **listed), at), function, *args)

    def _relation(self, test: Test, bound: Set[Var]) -> Formula:
        first, at = test.args[0], test.at
        if test.name == "isTrue":
            return Literal(Predicate(self._helper("#true", _TRUTH, at, self._atom_holds), 1), test.args, at)
        if test.name == "relationHolds":
            return self._holds(test, bound)
        names = {*self.functions, *(each.name for each in self.relations if test.name == "isRelation")}
        own = Test("member", (first, self.protected((LIST, *sorted(names)))), at)
        return disjoin(own, test) if bound.issuperset(variables(first)) else own  # type: ignore[attr-defined]

    def _atom_holds(self) -> Formula:
        """That `?R` holds of the list `?Args`."""
        relation, args = Var("R"), Var("Args")
        branches: list[Formula] = []
        for predicate in self.relations:
            values = self._fresh(predicate.arity, None)
            named = _equal(relation, self.protected(predicate.name))
            branches.append(Exists(values, And((named, _equal(args, (LIST, *values)), Literal(predicate, values)))))
        own = self.protected((LIST, *((LIST, each.name, each.arity) for each in self.relations)))
        sentence = Call("prepend", (relation, Call("mapFunction", ("nameOf", args))))
        foreign = Test("areDisjoint", ((LIST, (LIST, relation, Call("length", (args,)))), own))
        return disjoin(*branches, And((foreign, Test("isTrue", (sentence,)))))

    def _holds(self, test: Test, bound: Set[Var]) -> Formula:
        def known(*terms: Term) -> bool:
            return all(variable in bound for variable in variables(terms))

        at, (relation, *args) = test.at, test.args
        if isinstance(relation, str) and self._is_name(relation):
            predicate, builtin = Predicate(relation, len(args)), builtin_named(relation, function=False)
            if predicate in self.relations or not builtin:
                return Literal(predicate, tuple(args), at)
            direct = Test(builtin.name, tuple(args), at)
            return self.expand(direct, bound) if builtin.accepts(len(args)) else test
        has_relation, has_args = known(relation), known(*args)
        # What is evaluated on demand is never searched for, only asked by name with the arguments that it needs.
        askable = {
            p: has_relation and known(*(args[n] for n in self.needs[p])) if p in self.needs else True
            for p in self.relations
            if p.arity == len(args)
        }
        (relation, *args), computed = self._named(test.args, at)

        def named(wanted: bool) -> Test:
            names = [p.name for p, can_ask in askable.items() if can_ask == wanted]
            return Test("subsetOf", ((LIST, relation), self.protected((LIST, *names))), at)

        branches = [
            conjoin(_equal(relation, self.protected(p.name)), Literal(p, tuple(args), at))
            for p in askable
            if askable[p]
        ]
        if has_relation and has_args:
            branches.append(conjoin(Naf(named(True)), Test(test.name, (relation, *args), at)))
        elif has_relation:  # a set can be listed; trying to list a built-in or a definition stops the run
            others = disjoin(Test("isRelation", (relation,), at), named(False))
            branches.append(conjoin(Naf(named(True)), others, Test("member", ((LIST, *args), relation), at)))
        if not branches:  # no relation has that many arguments, but the variables must still count as bound
            branches = [Test("member", ((LIST, relation, *args), (LIST,)), at)]
        body = conjoin(*map(_equal, computed, computed.values()), disjoin(*branches))
        return Exists(tuple(computed), body) if computed else body
