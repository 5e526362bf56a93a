"""The operator's rules and facts, checked and laid out for many queries."""

from collections.abc import Collection, Mapping
from functools import cached_property

from courteous.agent.layers import Layer, Outline, mentions
from courteous.agent.relations import FixedRelation
from courteous.compiler.runtime.values import Row
from courteous.compiler.source import Place, Position, place_of
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, Rule, Statement
from courteous.compiler.table import Table
from courteous.rules import Rules
from courteous.settings import Settings
from courteous.tables import Facts


class Files:
    """Plain facts move out of the ruleset into `layer`, where every query shares them and their indexes."""

    def __init__(self, rules: Rules, facts: Facts, settings: Settings) -> None:
        self.problem = problem = rules.problem(facts, settings, open_inputs=True)
        self.survey = survey = problem.compiler.survey
        computed = set(map(id, survey.rules))
        self._facts: list[Rule] = []
        self.statements: list[Statement] = []
        for each in survey.ruleset:
            if type(each) is not Rule or id(each) in computed:
                self.statements.append(each)
                continue
            self._facts.append(each)
            if priorities := tuple(head for head in each.heads if head.predicate == OVERRIDES):
                self.statements.append(Rule(priorities, at=each.at))
        self.layer = Layer(trusted=True)
        stated = {predicate: rows for predicate, rows in survey.facts.items() if predicate != OVERRIDES}
        for predicate in {*stated, *problem.tables}:
            rows = problem.tables[predicate].rows if predicate in problem.tables else ()
            self.layer.relations[predicate] = FixedRelation([*stated.get(predicate, ()), *rows])
        self.layer.outline = Outline(True, frozenset(self.layer.relations))
        self.mentions = mentions(tuple(self.statements))
        self.predicates = self.mentions.predicates | {predicate.name for predicate in self.layer.relations}
        self.declared = survey.declared("input")

    def inherit(self, old: "Files") -> None:
        """Index the rows as the old files' are, so that no question has to wait for that."""
        relations = self.layer.relations
        for predicate in relations.keys() & old.layer.relations.keys():
            before = old.layer.relations[predicate]
            if relations[predicate] == before:
                relations[predicate] = before
            for columns in before.indexes:
                relations[predicate].indexed(columns)

    @cached_property
    def arities(self) -> Mapping[str, set[int]]:
        found: dict[str, set[int]] = {}
        for predicate in (*self.survey.concluded, *self.survey.used, *self.survey.declarations, *self.layer.relations):
            found.setdefault(predicate.name, set()).add(predicate.arity)
        return found

    @cached_property
    def _positions(self) -> dict[tuple[Predicate, Row], Position | None]:
        return {(head.predicate, head.args): rule.at for rule in self._facts for head in rule.heads}

    def locate(self, predicate: Predicate, row: Row) -> Place | None:
        table = self.problem.tables.get(predicate)
        return place_of(self._positions.get((predicate, row))) or (table.locate(row) if table is not None else None)


class LocatedTable(Table):
    """Stored rows, which an explanation can trace to the operator's files."""

    def __init__(self, predicate: Predicate, rows: Collection[Row], files: Files) -> None:
        super().__init__(predicate.arity, rows)
        self._predicate, self._files = predicate, files

    def locate(self, row: Row) -> Place | None:
        return self._files.locate(self._predicate, row)
