"""Constant folding: decides, while compiling, the propositions that depend on no data and no cycle."""

from dataclasses import replace

from courteous.compiler.analysis.priorities import Priorities
from courteous.compiler.program import Atom, Clause, Tie
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, Term
from courteous.compiler.table import Table
from courteous.compiler.theory import Theory

_WORTH_FOLDING = 200  # below this an engine is as quick, and the emitted program shows the rules


def settle_propositions(theory: Theory) -> Theory:
    """`<r> a.  <s> neg a <- b.  b.  overrides(s, r).` becomes the facts `neg a` and `b`."""
    program = theory.program
    rules: dict[str, list[Clause]] = {}
    for clause in program.clauses:
        if not clause.head.args and not clause.head.predicate.role:
            rules.setdefault(clause.head.predicate.name, []).append(clause)
    if len(rules) < _WORTH_FOLDING or not _priorities_are_stated(theory):
        return theory
    true = {predicate for predicate, table in program.facts.items() if not predicate.arity and len(table)}
    unknown = {side.predicate.name for mutex in theory.mutexes for side in (mutex.left, mutex.right)}
    unknown.update(predicate.name for predicate in program.inputs)
    waiting, users = _wait_counts(rules, unknown, true)
    ready = [name for name, count in waiting.items() if not count]
    facts, ties, holds = dict(program.facts), dict(program.ties), Table(0, [()])
    for name in ready:
        teams: tuple[list[Term], list[Term]] = [], []
        for clause in rules[name]:
            for atom in clause.steps:
                if (atom.predicate in true) != atom.positive:  # type: ignore[union-attr]
                    break
            else:
                teams[clause.head.predicate.neg].append(clause.label)
        pro, con = (_is_unrefuted(teams[side], teams[not side], theory.priorities) for side in (False, True))
        if (pro and con) or not (pro or con or _is_one_way(*teams, theory.priorities)):
            tie = Atom(Predicate(name, 0, False, "conflict"))
            facts[tie.predicate] = holds
            ties[tie.predicate] = Tie(tie, (Atom(Predicate(name, 0)), Atom(Predicate(name, 0, True))), (), None)
        elif pro or con:
            winner = Predicate(name, 0, con)
            true.add(winner)
            facts[winner] = holds
        for user in users.get(name, ()):
            waiting[user] -= 1
            if not waiting[user]:
                ready.append(user)
    settled = set(ready)
    left = (c for c in program.clauses if c.head.args or c.head.predicate.role or c.head.predicate.name not in settled)
    return theory._replace(program=replace(program, clauses=tuple(left), facts=facts, ties=ties))


def _priorities_are_stated(theory: Theory) -> bool:
    program = theory.program
    if any(predicate.name == OVERRIDES.name for predicate in program.inputs):
        return False
    if any(p.name == OVERRIDES.name and p.role not in ("", "stated", "level") for p in program.facts):
        return False
    heads = [clause for clause in program.clauses if clause.head.predicate.name == OVERRIDES.name]
    in_mutex = any(OVERRIDES in (mutex.left.predicate, mutex.right.predicate) for mutex in theory.mutexes)
    return not in_mutex and not any(clause.origin or clause.head.predicate.neg for clause in heads)


def _wait_counts(
    rules: dict[str, list[Clause]], unknown: set[str], true: set[Predicate]
) -> tuple[dict[str, int], dict[str, list[str]]]:
    """How many conditions each proposition waits for, and who waits for each. Some waits never end."""
    waiting, users = {}, {name: list[str]() for name in rules}
    for name, clauses in rules.items():
        count = int(name in unknown)
        for clause in clauses:
            for step in clause.steps:
                if type(step) is not Atom or step.args:
                    count += 1
                elif step.predicate.role:
                    count += step.predicate not in true
                elif step.predicate.name in users:
                    users[step.predicate.name].append(name)
                    count += 1
                else:
                    count += step.predicate.name in unknown
        waiting[name] = count
    return waiting, users


def _is_one_way(labels: list[Term], rivals: list[Term], priorities: Priorities) -> bool:
    return not any(
        priorities.beats(rival, label) and priorities.beats(label, rival) for label in labels for rival in rivals
    )


def _is_unrefuted(labels: list[Term], rivals: list[Term], priorities: Priorities) -> bool:
    if not (labels and rivals):
        return bool(labels)
    return any(not any(priorities.beats(rival, label) for rival in rivals) for label in labels)
