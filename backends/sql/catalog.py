"""A program's predicates as tables: their names, their columns, and what is known of their rows."""

import re

from courteous.backends.naming import Names, predicate_name, variable_name
from courteous.backends.sql.operands import Scalar, is_empty, sql_type
from courteous.compiler.analysis.disputes import SUPPLIED
from courteous.compiler.analysis.inference import Kinds
from courteous.compiler.analysis.strata import strata, three_valued
from courteous.compiler.program import Atom, Program, written_name
from courteous.compiler.syntax.tree import Literal, Predicate, Rule, Var

HOLDS = '"holds"'  # the one column of a predicate without arguments
_UNNAMED = re.compile(r"(X\d+)?")  # anonymous, or the compiler's


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Catalog:
    """A three-valued predicate has two tables: its true rows, and those that are true or undefined ("possible")."""

    def __init__(self, program: Program, prefix: str = "") -> None:
        self.program = program
        self.kinds = Kinds(program)
        self.strata = strata(program)
        self.doubtful = three_valued(self.strata)
        self.prefix = prefix
        self.names = Names[tuple[Predicate, str]](self._suggest)
        self.void: set[Predicate] = set()  # derived, but by no clause that can hold
        self._columns: dict[Predicate, list[str]] = {}
        self._variables: dict[tuple[Predicate, int], str] = {}
        for predicate in program.inputs:  # the user makes these tables, so they get the first choice
            self.table(predicate, "given")
        for predicate in sorted(program.outputs):
            self.table(predicate)
        for predicate in (*program.inputs, *program.facts):
            for column, name in enumerate(self.declared(predicate)):
                self._variables[predicate, column] = variable_name(Var(name)).lower()
        for clause in program.clauses:
            written = clause.origin.heads if isinstance(clause.origin, Rule) else ()
            atoms: list[Literal | Atom] = [*written, clause.head, *clause.atoms]
            for atom in atoms:
                for column, argument in enumerate(atom.args):
                    if isinstance(argument, Var) and not _UNNAMED.fullmatch(written_name(argument)):
                        self._variables.setdefault((atom.predicate, column), variable_name(argument).lower())

    def _suggest(self, pair: tuple[Predicate, str]) -> str:
        predicate, part = pair
        if predicate in self.program.inputs:
            return predicate_name(predicate._replace(role="")) + "_checked" * (part != "given")
        return "_".join(filter(None, (self.prefix, predicate_name(predicate), part)))

    def declared(self, predicate: Predicate) -> tuple[str, ...]:
        """The names that an `input` declaration gives the columns, if there is one."""
        supplied = predicate.role in ("", SUPPLIED)
        return self.program.columns.get(predicate._replace(role=""), ()) if supplied else ()

    def table(self, predicate: Predicate, part: str = "") -> str:
        """The quoted name of a predicate's table, or of one that serves it."""
        return quoted(self.names[predicate, part])

    def version(self, predicate: Predicate, possible: bool) -> str:
        return self.table(predicate, "possible" * (possible and predicate in self.doubtful))

    def columns(self, predicate: Predicate) -> list[str]:
        """Their quoted names, which are those of the rules' variables where there are any."""
        if predicate not in self._columns:
            names = Names[int](lambda column: self._variables.get((predicate, column), f"c{column + 1}"))
            self._columns[predicate] = [quoted(names[column]) for column in range(predicate.arity)] or [HOLDS]
        return self._columns[predicate]

    def types(self, predicate: Predicate) -> list[str]:
        return [*map(sql_type, self.kinds[predicate])] or ["BOOLEAN"]

    def operands(self, predicate: Predicate, alias: str) -> list[Scalar]:
        pairs = zip(self.columns(predicate), self.kinds[predicate], strict=False)
        return [Scalar(f"{alias}.{column}", kind) for column, kind in pairs]

    def has_no_rows(self, predicate: Predicate) -> bool:
        program = self.program
        if predicate in program.facts:
            return not len(program.facts[predicate])
        known = predicate in program.definitions or predicate in program.inputs
        return not known or predicate in self.void or any(map(is_empty, self.kinds[predicate]))
