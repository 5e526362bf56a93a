"""Bodies for the instances of a clause in which a computation has failed, and no other condition is false."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from courteous.compiler.analysis.inference import Environment, Kinds, computation, step_can_fail
from courteous.compiler.analysis.safety import is_ready, schedule
from courteous.compiler.program import Atom, Check, Each, Equal, Fails, Step, step_variables, substitute_steps
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.compiler.terms import is_pattern, variables_in

Doubts = Callable[[Atom], list[Atom]]  # for a nested condition, the atoms that hold where a computation in it fails
_MOST_BRANCHES = 16  # past that, a doubtful condition counts as not false, which errs towards stopping the run


def no_doubts(_: Atom) -> list[Atom]:
    return []


class Leniency:
    def __init__(self, kinds: Kinds, asked: Mapping[Predicate, tuple[int, ...]]) -> None:
        self.kinds = kinds
        self.asked = asked

    def is_plain(self, step: Step) -> bool:
        """Whether it is an atom that binds all its arguments."""
        return isinstance(step, Atom) and step.positive and not self.asked.get(step.predicate)

    def _is_ready(self, step: Step, bound: Set[Var]) -> bool:
        """What is worked out on demand has no rows for a value that could not be computed, so it proves nothing."""
        given = [step.args[n] for n in self.asked.get(step.predicate, ())] if isinstance(step, Atom) else []
        return is_ready(step, bound) and bound >= set(variables_in(tuple(given)))

    def environment(self, steps: Sequence[Step]) -> Environment:
        """The variables' kinds, without what follows only from a computation's having succeeded."""
        found: Environment = {}
        computed: set[Var] = set()
        for step in schedule(steps)[0]:
            mentioned, after = set(variables_in(step.args)), dict(found)
            self.kinds.advance(after, step)
            if step_can_fail(step, found) or (len(mentioned) > 1 and not computed.isdisjoint(mentioned)):
                computed |= mentioned - found.keys()
                after |= found
            found = after
        return found

    def providing(self, steps: Sequence[Step], wanted: Sequence[Var]) -> list[Step] | None:
        """The plain atoms, and the other steps that it takes to bind the wanted variables; None if they cannot."""
        binders: list[tuple[Step, set[Var]]] = []
        bound: set[Var] = set()
        for step in schedule(steps, ready=self._is_ready)[0]:
            binders.append((step, set(variables_in(step.args)) - bound))
            bound.update(variables_in(step.args))
        needed, kept = set(wanted), []
        for step, binds in reversed(binders):
            if self.is_plain(step) or not binds.isdisjoint(needed):
                kept.append(step)
                needed.update(() if self.is_plain(step) else variables_in(step.args))
        return kept[::-1] if bound.issuperset(wanted) else None

    def bodies(
        self,
        body: Sequence[Step],
        rest: Sequence[Step],
        kept: Sequence[Var] = (),
        doubts: Doubts = no_doubts,
        room: int = _MOST_BRANCHES,
    ) -> Iterator[list[Step]]:
        """Extensions of `body` that together hold where each of the `rest` holds, fails or needs a failed result.

        They bind the `kept` variables wherever those can be computed.
        """
        body, waiting = list(body), schedule(rest, step_variables(body), self._is_ready)[0]
        while waiting:
            step, *waiting = waiting
            bound = set(step_variables(body))
            if not self._is_ready(step, bound):
                continue
            new = [variable for variable in variables_in(step.args) if variable not in bound]
            if isinstance(step, Atom):
                failed = doubts(step)
                if len(failed) < room:
                    room //= len(failed) + 1
                    for atom in failed:
                        yield from self.bodies([*body, atom], waiting, kept, doubts, room)
                    body.append(step)
            elif not step_can_fail(step, self.kinds.environment(body)):
                body.append(step)
            elif isinstance(step, Check):
                body.append(replace(step, lenient=True))
            elif isinstance(step, Equal) and not new:
                body.append(Check("equals", step.args, lenient=True))
            elif isinstance(step, Equal) and new[0] in step.args and new[0] not in (*kept, *_matched(waiting)):
                waiting = list(substitute_steps(waiting, {new[0]: step.args[step.args[0] == new[0]]}))
            elif room > 1 or kept:
                room //= 2
                cause = computation(step) if isinstance(step, Each) else step.args[not is_pattern(step.args[1])]
                yield from self.bodies([*body, Fails((cause,))], waiting, kept, doubts, room)
                body.append(step)
        yield body


def _matched(steps: Sequence[Step]) -> list[Var]:
    """The variables that stand where only a pattern can."""
    places = [step.args[: 1 if isinstance(step, Each) else None] for step in steps if isinstance(step, Atom | Each)]
    return variables_in(tuple(places))
