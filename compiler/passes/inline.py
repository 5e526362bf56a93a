"""Replaces calls of small or once-used predicates with their bodies."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

from courteous.compiler.program import Atom, Clause, Program, written_name
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, Var
from courteous.compiler.terms import match, substitute, unify, variables_in

_ROUNDS = 4
_LONGEST_BODY = 24
_MOST_PRIORITY_RULES = 4


def inline(program: Program) -> Program:
    """`a <- b, not c.  b <- d, e.  c <- f.` leaves `a <- d, e, not f.`"""
    numbers = count(1)
    for _ in range(_ROUNDS):
        chosen = _choose(program)
        if not chosen:
            break
        program = program.with_clauses(
            expanded
            for clause in program.clauses
            if clause.head.predicate not in chosen
            for expanded in _expand(clause, chosen, numbers)
        )
    return program


def _choose(program: Program) -> dict[Predicate, list[Clause]]:
    """The predicates to inline in this round. None of them calls another."""
    called = {atom.predicate for clause in program.clauses for atom in clause.atoms}
    kept = {*program.outputs, *program.ties, *program.failures, *program.demands}
    kept.update(failure.owner.predicate for failure in program.failures.values())
    kept.update(literal.predicate for p, tie in program.ties.items() if p not in called for literal in tie.literals)
    calls: Counter[Predicate] = Counter()
    negated, forwarded = set(), set()
    for clause in program.clauses:
        for atom in clause.atoms:
            calls[atom.predicate] += 1
            if clause.reduce or atom.predicate == clause.head.predicate:
                kept.update((atom.predicate, clause.head.predicate))
            elif not atom.positive:
                negated.add(atom.predicate)
            elif len(clause.steps) == 1:
                forwarded.add(atom.predicate)
    chosen: dict[Predicate, list[Clause]] = {}
    reached: set[Predicate] = set()
    for predicate, clauses in program.definitions.items():
        if predicate in kept or predicate in reached:
            continue
        single = len(clauses) == 1 and len(clauses[0].steps) <= _LONGEST_BODY
        once = calls[predicate] == 1 and predicate not in negated and (single or predicate in forwarded)
        # Priorities are only ever tested. Listing every pair that has one would be quadratic in the labels.
        tested = predicate == OVERRIDES and predicate not in negated and len(clauses) <= _MOST_PRIORITY_RULES
        if once or tested or (single and _is_alias(clauses[0])):
            reads = {atom.predicate for clause in clauses for atom in clause.atoms}
            if reads.isdisjoint(chosen):
                chosen[predicate] = clauses
                reached |= reads
    return chosen


def _is_alias(clause: Clause) -> bool:
    """Whether it only renames or rearranges one atom, so that it can stand under negation too."""
    head = clause.head.args
    if len(clause.steps) != 1 or not clause.atoms or not clause.atoms[0].positive:
        return False
    return len(set(head)) == len(head) and set(head) == set(variables_in(clause.atoms[0].args))


def _expand(clause: Clause, chosen: dict[Predicate, list[Clause]], numbers: Iterator[int]) -> Iterator[Clause]:
    index = 0
    while index < len(clause.steps):
        call = clause.steps[index]
        if not isinstance(call, Atom) or call.predicate not in chosen:
            index += 1
            continue
        results = [_replace(clause, index, call, definition, numbers) for definition in chosen[call.predicate]]
        if len(results) > 1 or results[0] is None:
            yield from (each for result in filter(None, results) for each in _expand(result, chosen, numbers))
            return
        clause = results[0]
    yield clause


def _replace(clause: Clause, index: int, call: Atom, definition: Clause, numbers: Iterator[int]) -> Clause | None:
    before, after = clause.steps[:index], clause.steps[index + 1 :]
    if not call.positive:
        atom = definition.atoms[0]
        args = substitute(atom.args, match(definition.head.args, call.args) or {})
        return clause._replace(steps=(*before, Atom(atom.predicate, args, False), *after))
    taken = set(clause.variables)
    apart = {}
    for variable in taken.intersection(definition.variables):
        while (fresh := Var(f"{written_name(variable)}#i{next(numbers)}")) in taken or fresh in definition.variables:
            pass
        apart[variable] = fresh
    renamed = definition.substitute(apart)
    # This way round, the author's variable names outlive the transformation's.
    binding = unify(call.args, renamed.head.args)
    if binding is None:
        return None
    origin = definition.origin if clause.head.predicate.name == definition.head.predicate.name else None
    merged = clause._replace(steps=(*before, *renamed.steps, *after), origin=origin or clause.origin)
    return merged.substitute(binding)
