"""Joins a ruleset's clauses with its facts, its tables and its goals."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from courteous.compiler.analysis.disputes import STATED, SUPPLIED
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.kinds import Kind
from courteous.compiler.passes.normalize import LABELS
from courteous.compiler.passes.unnest import Copy
from courteous.compiler.program import Atom, Check, Clause, Program, auxiliary, general
from courteous.compiler.syntax.tree import EMPTY_LABEL, OVERRIDES, Predicate, Var
from courteous.compiler.table import Table
from courteous.compiler.terms import substitute, unify, variables_in
from courteous.compiler.theory import Opposition, Theory


def assemble(
    survey: Survey,
    clauses: Iterable[Clause],
    mutexes: Iterable[Opposition],
    copies: Sequence[Copy],
    tables: Mapping[Predicate, Table],
    inputs: Mapping[Predicate, tuple[Kind, ...]],
    outputs: frozenset[Predicate],
) -> Theory:
    """Rows stay a predicate's own only if nothing else concludes or disputes it. Otherwise a clause reads them."""
    listed = list(clauses)
    stated = {predicate: Table(predicate.arity, rows) for predicate, rows in survey.facts.items()}
    facts: dict[Predicate, Table] = {}
    if survey.chains:
        listed.append(_chain_clause(survey, facts))
    derived = dict.fromkeys([clause.head.predicate for clause in listed])
    concluded = {**derived, **stated, **tables, **inputs}
    effective = tuple(
        each for each in mutexes if each.left.predicate in concluded and each.right.predicate in concluded
    )
    in_mutex = {side.predicate for each in effective for side in (each.left, each.right)}

    def disputed(predicate: Predicate) -> bool:
        return predicate in in_mutex or (not predicate.role and predicate.complement in concluded)

    def home(predicate: Predicate, role: str, shared: bool) -> Predicate:
        if not (shared or predicate in derived or disputed(predicate)):
            return predicate
        head = general(predicate)
        rows = auxiliary(role, predicate, head.args)
        listed.append(Clause(head, (rows,)))
        for _, copy, demand in (each for each in copies if each.original == predicate):
            listed.append(Clause(copy, (demand, rows._replace(args=copy.args))))
        return rows.predicate

    facts |= {home(p, STATED, p in tables or p in inputs): table for p, table in stated.items()}
    facts |= {home(p, SUPPLIED, p in stated or p == OVERRIDES): table for p, table in tables.items()}
    later = {home(p, SUPPLIED, p in stated or p == OVERRIDES): kinds for p, kinds in inputs.items()}
    if any(head.name == OVERRIDES.name for head in derived):
        listed += _label_clauses(listed, disputed)
    columns = {p: tuple(column.name for column in each.columns) for p, each in survey.declared("input").items()}
    return Theory(Program(tuple(listed), outputs, facts, later, columns=columns), effective, survey.priorities)


def _chain_clause(survey: Survey, facts: dict[Predicate, Table]) -> Clause:
    chain, high, low, stronger, weaker = map(Var, ("Chain", "High", "Low", "Stronger", "Weaker"))
    above, below = (auxiliary("level", OVERRIDES, args) for args in ((chain, high, stronger), (chain, low, weaker)))
    rows = [(n, level, label) for n, each in enumerate(survey.chains) for level, label in enumerate(each.labels)]
    facts[above.predicate] = Table(3, rows)
    return Clause(Atom(OVERRIDES, (stronger, weaker)), (above, below, Check("lessThan", (high, low))))


def _label_clauses(clauses: list[Clause], disputed: Callable[[Predicate], bool]) -> list[Clause]:
    """Define each predicate of labels by the rules whose label can match, if they are labelled or disputed."""
    wanted = {
        step.predicate: step
        for clause in clauses
        if clause.head.predicate.name == OVERRIDES.name
        for step in clause.atoms
        if step.predicate.role.startswith(LABELS)
    }
    labelled = [clause for clause in clauses if clause.label != EMPTY_LABEL or disputed(clause.head.predicate)]
    found = []
    for atom in wanted.values():
        args = substitute(atom.args, {v: Var(f"{v.name}#label") for v in variables_in(atom.args)})
        for clause in labelled:
            if (binding := unify(args[0], clause.label)) is not None:
                found.append(Clause(atom._replace(args=args), clause.steps, clause.origin).substitute(binding))
    return found
