"""From a ruleset to an ordinary program."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from courteous.compiler.analysis import lint
from courteous.compiler.analysis.cycles import refuse_recursive_aggregates
from courteous.compiler.analysis.disputes import find_disputes
from courteous.compiler.analysis.lint_priorities import check_priorities
from courteous.compiler.analysis.lint_spellings import check_spellings
from courteous.compiler.analysis.strata import reductions
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic, InputError, did_you_mean
from courteous.compiler.kinds import Kind
from courteous.compiler.passes.add_failure_rules import add_failure_rules
from courteous.compiler.passes.assemble import assemble
from courteous.compiler.passes.drop_irrelevant import drop_irrelevant
from courteous.compiler.passes.drop_unreachable import drop_unreachable
from courteous.compiler.passes.expand_higher_order import expand_higher_order, is_higher
from courteous.compiler.passes.inline import inline
from courteous.compiler.passes.normalize import Normalizer, normalize
from courteous.compiler.passes.order_steps import order_steps
from courteous.compiler.passes.push_constants import push_constants
from courteous.compiler.passes.settle_propositions import settle_propositions
from courteous.compiler.passes.shorten_negations import shorten_negations
from courteous.compiler.passes.simplify import simplify
from courteous.compiler.passes.tabulate import tabulate
from courteous.compiler.passes.transform import transform
from courteous.compiler.passes.widen_contexts import widen_contexts
from courteous.compiler.program import Program
from courteous.compiler.syntax.tree import Literal, Predicate, Rule, Ruleset
from courteous.compiler.syntax.walk import find
from courteous.compiler.table import Table
from courteous.compiler.theory import Theory

Pass = Callable[[Program], Program]

PLAIN: tuple[Pass, ...] = (drop_unreachable, add_failure_rules, order_steps)
_TIDY: tuple[Pass, ...] = (simplify, drop_unreachable, inline)
OPTIMIZED: tuple[Pass, ...] = (drop_unreachable, add_failure_rules, *_TIDY, shorten_negations, *_TIDY, order_steps)
OPTIMIZED_QUERY: tuple[Pass, ...] = (*OPTIMIZED[:-1], push_constants, *_TIDY, order_steps)


@dataclass(frozen=True)
class Request:
    """What to compile a ruleset for."""

    outputs: frozenset[Predicate]
    queries: tuple[Rule, ...] = ()  # further rules, whose heads have a role; their constants are pushed down
    tables: Mapping[Predicate, Table] = field(default_factory=dict)
    inputs: Mapping[Predicate, tuple[Kind, ...]] = field(default_factory=dict)  # tables that come later
    optimize: bool = True
    prefer_ranks: bool = False
    for_reading: bool = True  # every rule keeps clauses of its own, even where a table of them would run faster


class Compiler:
    """A ruleset, and the work on it that every request shares."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.survey = Survey(ruleset)

    @cached_property
    def expanded(self) -> Survey:
        """The survey, with higher-order operators written out."""
        return expand_higher_order(self.survey)[0]

    @cached_property
    def normalized(self) -> Normalizer:
        return normalize(self.expanded)

    @cached_property
    def _own_findings(self) -> list[Diagnostic]:
        normalized = self.normalized
        computing = {id(c.origin): c.origin for c in normalized.clauses if c.head.args or len(c.atoms) < len(c.steps)}
        return [
            *lint.check_calls(filter(None, (*computing.values(), *self.survey.definitions, *self.survey.mutexes))),
            *lint.check_declarations(self.survey),
            *lint.check_opposed(self.survey, normalized.on_demand),
            *check_spellings(self.survey),
            *normalized.errors,
            *check_priorities(self.survey, normalized.clauses, normalized.mutexes),
        ]

    def findings(self, supplied: Set[Predicate] = frozenset()) -> list[Diagnostic]:
        """The errors and warnings of the ruleset, given these tables."""
        survey = self.survey
        uses = lint.check_uses(survey, survey.used.values(), supplied)
        return list(dict.fromkeys([*self._own_findings, *uses, *lint.check_arities(survey, supplied)]))

    def loose_findings(
        self, queries: Iterable[Rule], supplied: Set[Predicate], later: Set[Predicate]
    ) -> list[Diagnostic]:
        """A predicate that nothing defines may be a table that comes `later`, but some look more like slips."""
        survey = self.survey
        uses = {use.predicate: use for query in queries for use in find(Literal, query.body)} | survey.used
        names = {predicate.name for predicate in (*survey.concluded, *supplied)}
        careful = bool(survey.declared("input"))  # an author who declares some inputs means to declare them all
        doubtful = (p for p in uses if p in later and (careful or p not in survey.used or did_you_mean(p.name, names)))
        return list(lint.check_uses(survey, map(uses.__getitem__, doubtful), supplied))

    def query_findings(self, queries: Iterable[Rule], supplied: Set[Predicate]) -> list[Diagnostic]:
        uses = {use.predicate: use for query in queries for use in find(Literal, query.body)}
        unseen = [use for p, use in uses.items() if not p.role and p not in self.survey.used]
        return [*lint.check_calls(queries), *lint.check_uses(self.survey, unseen, supplied)]

    def theory(self, request: Request) -> Theory:
        """The courteous program that the request's outputs depend on."""
        survey, normalized, queries = self.expanded, self.normalized, request.queries
        if any(map(is_higher, queries)):
            survey, queries = expand_higher_order(self.survey, queries)
            normalized = normalize(survey)
        asked = Normalizer(survey, "q", normalized.on_demand)
        asked.add(queries)
        refuse_errors([*self._own_findings, *lint.check_calls(request.queries), *asked.errors])
        clauses = normalized.clauses + asked.clauses
        copies = normalized.unnester.copies + asked.unnester.copies
        whole = assemble(survey, clauses, normalized.mutexes, copies, request.tables, request.inputs, request.outputs)
        inputs = {**whole.program.inputs, **normalized.sensed}
        nested = {**normalized.on_demand, **normalized.unnester.nested, **asked.unnester.nested}
        program = replace(whole.program, inputs=inputs, demands=normalized.demands | asked.demands, asked=nested)
        theory = drop_irrelevant(whole._replace(program=program))
        if request.optimize:
            theory = settle_propositions(theory)
        theory = widen_contexts(theory)
        if reductions(theory.program):
            refuse_recursive_aggregates(theory.program, find_disputes(theory))
        return theory

    def program(self, request: Request) -> Program:
        program = transform(self.theory(request), request.optimize, request.prefer_ranks)
        refuse_recursive_aggregates(program, ())
        if request.optimize and not request.for_reading:
            program = tabulate(program)
        for rewrite in (OPTIMIZED_QUERY if request.queries else OPTIMIZED) if request.optimize else PLAIN:
            program = rewrite(program)
        return program


def refuse_errors(findings: Iterable[Diagnostic]) -> None:
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise InputError.of(errors)
