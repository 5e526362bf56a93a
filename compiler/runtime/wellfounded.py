"""The well-founded model of a ground program."""

from collections.abc import Sequence
from typing import Any

GroundAtom = tuple[int, Any]
# A head, its positive conditions, its negated ones, and whether a condition outside the program is undefined.
GroundRule = tuple[GroundAtom, tuple[GroundAtom, ...], tuple[GroundAtom, ...], bool]


class _Solver:
    """Propagates what is certain, then makes false whatever has no support outside a positive loop; and repeats."""

    def __init__(self, rules: Sequence[GroundRule]) -> None:
        self.rules = rules
        self.truth: dict[GroundAtom, bool] = {}
        self.waiting = [len(positive) + len(negative) + doubtful for _, positive, negative, doubtful in rules]
        self.dead = [False] * len(rules)
        self.live_rules: dict[GroundAtom, int] = {}
        self.users: dict[GroundAtom, list[tuple[int, bool]]] = {}
        for number, (head, positive, negative, _) in enumerate(rules):
            self.live_rules[head] = self.live_rules.get(head, 0) + 1
            for atom in positive:
                self.users.setdefault(atom, []).append((number, True))
            for atom in negative:
                self.users.setdefault(atom, []).append((number, False))

    def propagate(self, news: list[tuple[GroundAtom, bool]]) -> None:
        rules, truth, waiting, dead, live_rules = self.rules, self.truth, self.waiting, self.dead, self.live_rules
        for atom, value in news:
            if atom in truth:
                continue
            truth[atom] = value
            for number, wanted in self.users.get(atom, ()):
                head = rules[number][0]
                if wanted is value:
                    waiting[number] -= 1
                    if not waiting[number]:
                        news.append((head, True))
                elif not dead[number]:
                    dead[number] = True
                    live_rules[head] -= 1
                    if not live_rules[head]:
                        news.append((head, False))

    def unfounded(self, open_rules: list[int]) -> set[GroundAtom]:
        rules, truth = self.rules, self.truth
        needs = {number: sum(atom not in truth for atom in rules[number][1]) for number in open_rules}
        unsupported = {rules[number][0] for number in open_rules}
        supported = [rules[number][0] for number, count in needs.items() if not count]
        for atom in supported:
            if atom in unsupported:
                unsupported.remove(atom)
                for number, positive in self.users.get(atom, ()):
                    if positive and number in needs:
                        needs[number] -= 1
                        if not needs[number]:
                            supported.append(rules[number][0])
        return unsupported


def well_founded(rules: Sequence[GroundRule], predicates: int) -> list[tuple[set[Any], set[Any]]]:
    """For each predicate, the true rows and those that are not false. An atom is a predicate's number and a row."""
    solver = _Solver(rules)
    news = [(atom, False) for atom in solver.users if atom not in solver.live_rules]
    news += [(rule[0], True) for rule, waiting in zip(rules, solver.waiting, strict=True) if not waiting]
    open_rules = list(range(len(rules)))
    while True:
        solver.propagate(news)
        open_rules = [n for n in open_rules if not solver.dead[n] and rules[n][0] not in solver.truth]
        news = [(atom, False) for atom in solver.unfounded(open_rules)]
        if not news:
            break
    relations: list[tuple[set[Any], set[Any]]] = [(set(), set()) for _ in range(predicates)]
    for atom in solver.live_rules:
        if solver.truth.get(atom, True):
            relations[atom[0]][1].add(atom[1])
            if atom in solver.truth:
                relations[atom[0]][0].add(atom[1])
    return relations
