"""Gives nested conditions predicates of their own, until every clause is flat.

`a <- b and naf (c and d).` becomes `a <- b, not x.  x <- c, d.` Small disjunctions are multiplied out and the rest
are named, so the result grows in step with the rule.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from math import prod
from typing import NamedTuple

from courteous.compiler.analysis.safety import is_ready
from courteous.compiler.passes.flatten import Absent, Either, Part, Reduction, either, part_variables
from courteous.compiler.program import Atom, Clause, Equal, Step, auxiliary
from courteous.compiler.runtime.values import SET
from courteous.compiler.syntax.tree import Predicate, Statement, Term, Var
from courteous.compiler.terms import substitute, variables_in

CONTEXT = "context"  # the role of a predicate that lists the values for which a negation or aggregate is needed
SCOPE = "scope"  # the same for a disjunction
DEMAND = "demand"  # the role of one that lists the arguments for which a definition or a sensor is asked
FILLED = "filled"  # the role of one that lists an aggregate's groups that are not empty
CALL = "call"  # the role of a copy of a definition or a sensor, which serves one condition
_MOST_MULTIPLIED = 16
OF_NOTHING: dict[str, Term] = {"count": 0, "sum": 0, "setofall": (SET,)}
_PADDING = "(not in this branch)"

OnDemand = Mapping[Predicate, tuple[int, ...]]  # the arguments that must be bound


class Copy(NamedTuple):
    """A definition or a sensor, as one condition calls it."""

    original: Predicate
    head: Atom
    demand: Atom


def demand_atom(atom: Atom, on_demand: OnDemand) -> Atom:
    role = f"{DEMAND}/{atom.predicate.arity}"
    return auxiliary(role, atom.predicate, [atom.args[position] for position in on_demand[atom.predicate]])


def _branch_count(parts: Iterable[Part]) -> int:
    return prod(sum(map(_branch_count, part.branches)) for part in parts if isinstance(part, Either))


def _multiply_out(parts: Sequence[Part]) -> Iterator[Sequence[Part]]:
    choices = [(index, part) for index, part in enumerate(parts) if isinstance(part, Either)]
    if not choices or (len(choices) > 1 and _branch_count(parts) > _MOST_MULTIPLIED):
        yield parts
        return
    index, choice = choices[0]
    for branch in choice.branches:
        yield from _multiply_out([*parts[:index], *branch, *parts[index + 1 :]])


class Unnester:
    def __init__(self, on_demand: OnDemand, tag: str = "") -> None:
        self.on_demand = on_demand
        self.callees: dict[Predicate, tuple[Clause, Sequence[Part]]] = {}  # those to copy: a head, and its conditions
        self.copies: list[Copy] = []
        self.tag = tag  # keeps a query's predicates apart from those of the rules
        self.clauses: list[Clause] = []
        self.unbound: dict[tuple[int, Var], tuple[Var, Statement | None]] = {}
        self.nested: dict[Predicate, tuple[int, ...]] = {}  # with the arguments that each must be given
        self.named = 0

    def define(self, clause: Clause, parts: Sequence[Part], optional: Set[Var] = frozenset()) -> None:
        """Add clauses like this one, for these parts. A branch may leave the head's `optional` variables out."""
        for branch in _multiply_out(parts):
            mentioned = part_variables(branch)
            padding = {variable: _PADDING for variable in optional if variable not in mentioned}
            padded = clause._replace(head=clause.head._replace(args=substitute(clause.head.args, padding)))
            needed = variables_in((padded.head.args, clause.label))
            ordered, bound = self.arrange(branch, set(), {*needed} - optional)
            missing = [v for v in (*needed, *mentioned) if v not in bound and v not in optional]
            if len(ordered) < len(branch) or any(variable not in bound for variable in {*needed} - optional):
                self._report(missing or list(mentioned), branch, clause.origin)
            elif any(isinstance(part, Reduction) for part in ordered):
                self.define(padded, self._lower(padded, ordered, optional, reductions_only=True), optional)
            else:
                self.clauses.append(padded._replace(steps=tuple(self._lower(padded, ordered, optional))))  # type: ignore[arg-type]

    def _report(self, missing: list[Var], branch: Sequence[Part], origin: Statement | None) -> None:
        """Blame the variables that nothing could bind, rather than those that wait for them."""
        waiting = {part.args[0] for part in branch if isinstance(part, Equal)}
        waiting.update(part.result for part in branch if isinstance(part, Reduction))
        for call in (part for part in branch if isinstance(part, Atom) and part.predicate in self.on_demand):
            waiting.update(set(variables_in(call.args)) - set(variables_in(demand_atom(call, self.on_demand).args)))
        for variable in [v for v in missing if v not in waiting] or missing:
            self.unbound.setdefault((id(origin), variable), (variable, origin))

    def arrange(self, parts: Sequence[Part], bound: Set[Var], needed: Set[Var]) -> tuple[list[Part], set[Var]]:
        """The parts that can run, in an order that allows it, and what is then bound."""
        known, ordered, waiting = set(bound), [], sorted(parts, key=self._urgency)
        while waiting:
            found = next((part for part in waiting if self._is_ready(part, known, parts, needed)), None)
            found = found or self._self_grouping(waiting, known)
            if found is None:
                break
            waiting.pop(next(index for index, part in enumerate(waiting) if part is found))
            ordered.append(found)
            known.update(_exported(found, parts, needed) if isinstance(found, Either) else variables_in(found.args))
        return ordered, known

    def _self_grouping(self, waiting: Sequence[Part], known: Set[Var]) -> Part | None:
        """An aggregate that may bind its own groups. Of two that would give an empty group a value, neither may."""
        able = [part for part in waiting if isinstance(part, Reduction) and self._binds(part.parts, part.keys, known)]
        for part in sorted(able, key=lambda each: each.name in OF_NOTHING):
            keys = set(part.keys) - known
            if part.name not in OF_NOTHING or all(other is part or keys.isdisjoint(other.keys) for other in able):
                return part
        return None

    def _urgency(self, part: Part) -> int:
        if isinstance(part, Atom) and part.predicate in self.on_demand:  # tests first: they may guard a function
            return 3 + (len(self.on_demand[part.predicate]) < len(part.args))
        if isinstance(part, Atom):
            return int(not part.positive)
        return 1 if isinstance(part, Step) else 2

    def _is_ready(self, part: Part, bound: Set[Var], siblings: Sequence[Part], needed: Set[Var]) -> bool:
        match part:
            case Absent(_, shared) | Reduction(keys=shared):
                return bound >= set(shared)
            case Either(branches):
                exported = _exported(part, siblings, needed)
                return all(self._binds(branch, exported, bound) for branch in branches)
            case Atom(predicate) if predicate in self.on_demand and part.positive:
                return bound >= set(variables_in(demand_atom(part, self.on_demand).args))
        return is_ready(part, bound)

    def _binds(self, parts: Sequence[Part], wanted: Iterable[Var], bound: Set[Var]) -> bool:
        needed = set(wanted)
        ordered, known = self.arrange(parts, bound, needed)
        return len(ordered) == len(parts) and known >= needed

    def _lower(
        self, clause: Clause, ordered: list[Part], optional: Set[Var], reductions_only: bool = False
    ) -> list[Part]:
        """Replace nested parts with atoms. A reduction leaves a disjunction, so those are replaced first, alone."""
        done: list[Part] = []
        needed = set(variables_in((clause.head.args, clause.label)))
        bound: set[Var] = set()
        for part in ordered:
            lowered: list[Part] = [part]
            if isinstance(part, Step):
                if isinstance(part, Atom) and part.predicate in self.on_demand and not reductions_only:
                    lowered = [self._call(part, clause.origin, done)]
            elif isinstance(part, Reduction) or not reductions_only:
                inner = Clause(clause.head, (), clause.origin)
                if isinstance(part, Reduction):
                    lowered = self._reduction(inner, part, done, bound)
                elif isinstance(part, Absent):
                    lowered = [self._name("some", inner, part.args, part.parts, done, part.args).negated]
                else:
                    exported = _exported(part, ordered, needed)
                    given = [variable for variable in exported if variable in bound]
                    lowered = [self._name("either", inner, exported, [part], done, given, optional - bound)]
            done += lowered
            bound.update(_exported(part, ordered, needed) if isinstance(part, Either) else variables_in(part.args))
        return done

    def _call(self, call: Atom, origin: Statement | None, before: list[Part]) -> Atom:
        """With one demand for all its calls, whatever calls a definition would seem to depend on every other caller."""
        shared = demand_atom(call, self.on_demand)
        if call.predicate not in self.callees:
            self.define(Clause(shared, (), origin), before)
            return call
        callee, parts = self.callees[call.predicate]
        asked = demand_atom(callee.head, self.on_demand)
        copy, demand = self._atom(CALL, callee, callee.head.args), self._atom(DEMAND, callee, asked.args)
        self.nested[copy.predicate] = self.on_demand[call.predicate]
        self.copies.append(Copy(call.predicate, copy, demand))
        self.define(Clause(demand._replace(args=shared.args), (), origin), before)
        self.define(callee._replace(head=copy), [demand, *parts])
        self.clauses.append(Clause(asked, (demand,), origin))  # the original still has all the rows, for explanations
        return call._replace(predicate=copy.predicate)

    def _atom(self, role: str, clause: Clause, args: Iterable[Term]) -> Atom:
        self.named += 1
        return auxiliary(f"{role}{self.tag}{self.named}", clause.head.predicate._replace(role=""), args)

    def _name(
        self,
        role: str,
        clause: Clause,
        args: Sequence[Term],
        parts: Sequence[Part],
        before: list[Part],
        given: Sequence[Var],
        optional: Set[Var] = frozenset(),
    ) -> Atom:
        """Define a predicate by these parts. If they cannot bind the `given` variables, what came `before` does."""
        head = self._atom(role, clause, args)
        self.nested[head.predicate] = ()
        if given and not self._binds(parts, set(variables_in(head.args)) - optional, set()):
            self.nested[head.predicate] = tuple(map(head.args.index, given))
            context = self._atom(SCOPE if role == "either" else CONTEXT, clause, given)
            plain = [part for part in before if isinstance(part, Step) and not _is_named(part)]
            self.define(Clause(context, (), clause.origin), plain if self._binds(plain, given, set()) else before)
            parts = [context, *parts]
        clause = clause._replace(head=head)
        self.define(clause, parts, optional)
        return head

    def _reduction(self, clause: Clause, part: Reduction, before: list[Part], bound: Set[Var]) -> list[Part]:
        keys, given = part.keys, [key for key in part.keys if key in bound]
        others = [variable for variable in part.counted if variable != part.value]
        optional = set(others) - set(variables_in(part.value))
        source = self._name("rows", clause, [*keys, part.value, *others], part.parts, before, given, optional)
        target = self._atom(part.name, clause, part.args)
        self.nested[target.predicate] = self.nested[source.predicate]
        rows = Atom(source.predicate, (*part.args, *others))
        self.clauses.append(clause._replace(head=target, steps=(rows,), reduce=part.name))
        if part.name not in OF_NOTHING or len(given) < len(keys):
            return [target]
        filled = self._atom(FILLED, clause, keys)
        self.clauses.append(Clause(filled, (rows,), clause.origin))
        return [either([target], [filled.negated, Equal((part.result, OF_NOTHING[part.name]))])]


def _is_named(step: Step) -> bool:
    return isinstance(step, Atom) and step.predicate.role.startswith("either")


def _exported(choice: Either, siblings: Sequence[Part], needed: Set[Var]) -> list[Var]:
    """A disjunction's variables that matter outside it."""
    outside = {*needed, *part_variables(part for part in siblings if part is not choice)}
    return [variable for variable in choice.args if variable in outside]
