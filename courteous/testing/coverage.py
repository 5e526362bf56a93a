"""Which rules fired, which won, and which priorities decided something."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from courteous.attribution import LABEL, RIVAL_LABEL, RULE, Attribution, fired
from courteous.backends.protocol import Model
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.program import Atom, Clause, general
from courteous.compiler.runtime.values import Row
from courteous.compiler.source import Place, place_of
from courteous.compiler.syntax.clp_writer import write_literal, write_term
from courteous.compiler.syntax.tree import EMPTY_LABEL, OVERRIDES, Predicate, Rule
from courteous.compiler.terms import is_value
from courteous.compiler.theory import Theory
from courteous.explanation.steps import line_of

_FIRED, _WON, _DECIDED = (Atom(Predicate("coverage", 1, False, role), (RULE,)) for role in ("fired", "won", "decided"))
_USED = Atom(Predicate("coverage", 2, False, "used"), (RIVAL_LABEL, LABEL))


class Gap(NamedTuple):
    kind: str  # never fired, never won or never used
    text: str
    place: Place | None


@dataclass
class Coverage:
    """Rules are known by their places, so cases in several files count towards the rule files that they share."""

    rules: dict[Place | None, str] = field(default_factory=dict)
    priority_rules: dict[Place | None, str] = field(default_factory=dict)
    priorities: dict[tuple[Place | None, Row], None] = field(default_factory=dict)
    found: dict[Atom, set[Place | None]] = field(default_factory=lambda: {_FIRED: set(), _WON: set(), _DECIDED: set()})
    used: set[Row] = field(default_factory=set)

    def include(self, survey: Survey) -> None:
        for rule in survey.rules:
            label = f"<{write_term(rule.label)}> " * (rule.label != EMPTY_LABEL)
            is_priority = all(head.predicate == OVERRIDES for head in rule.heads)
            names = self.priority_rules if is_priority else self.rules
            names[place_of(rule.at)] = label + write_literal(rule.heads[0])
        for chain in survey.chains:
            self.priorities |= {(place_of(chain.at), pair): None for pair in pairwise(chain.labels)}
        for fact in survey.ruleset if OVERRIDES in survey.facts else ():
            for head in fact.heads if isinstance(fact, Rule) else ():
                if head.predicate == OVERRIDES and is_value(head.args) and place_of(fact.at) not in self.priority_rules:
                    self.priorities[place_of(fact.at), head.args] = None

    @property
    def gaps(self) -> list[Gap]:
        fired, won, decided = self.found.values()
        return [
            *(Gap("never fired", text, at) for at, text in self.rules.items() if at not in fired and at not in won),
            *(Gap("never won", text, at) for at, text in self.rules.items() if at in fired and at not in won),
            *(
                Gap("never used", " > ".join(map(write_term, pair)), at)
                for at, pair in self.priorities
                if pair not in self.used
            ),
            *(Gap("never used", text, at) for at, text in self.priority_rules.items() if at not in decided),
        ]

    def __str__(self) -> str:
        gaps = self.gaps
        unfired, unwon, unused = (sum(gap.kind == f"never {verb}" for gap in gaps) for verb in ("fired", "won", "used"))
        rules, priorities = len(self.rules), len(self.priorities) + len(self.priority_rules)
        summary = f"Coverage: {rules - unfired} of {rules} rules fired, {rules - unfired - unwon} won"
        lines = [summary + f"; {priorities - unused} of {priorities} priorities used" * bool(priorities) + "."]
        lines += [f"  {kind}: {text}" + (f"  [{line_of(at)}]" if at else "") for kind, text, at in gaps]
        return "\n".join(lines) + "\n"


class Probe:
    """Adds to one run the clauses that measure coverage."""

    def rewrite(self, theory: Theory) -> Theory:
        self.attribution = attribution = Attribution(theory)
        reports = []
        for predicate in attribution.predicates:
            if not attribution.is_disputed(predicate):  # its rules win whenever they fire
                reports += [
                    Clause(_WON._replace(args=(attribution.number_of(clause),)), clause.steps, clause.origin)
                    for clause in theory.program.definitions[predicate]
                ]
                continue
            reports += [Clause(_FIRED, (fired(general(predicate)),)), Clause(_WON, attribution.wins(predicate)[1])]
            reports += [Clause(_USED, steps) for _, steps in attribution.refutations(predicate)]
        if OVERRIDES in attribution.predicates:
            priority = general(OVERRIDES)
            reports.append(Clause(_DECIDED, (fired(priority), _USED._replace(args=priority.args))))
        return attribution.reporting(reports, theory.program.outputs, {})

    def record(self, model: Model, coverage: Coverage) -> None:
        def rows(report: Atom) -> list[Row]:
            return [*model.true[report.predicate].rows] if report.predicate in model.true else []

        for report, places in coverage.found.items():
            statements = (self.attribution.statements[number] for (number,) in rows(report))
            places.update(place_of(statement.at) for statement in statements if statement)
        coverage.used.update(rows(_USED))
