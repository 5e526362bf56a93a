"""The checks on a system of production rules."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.program import Atom, general
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.clp_writer import write_term
from courteous.results import Conclusion
from courteous.settings import Options
from courteous.tables import Facts
from courteous.verify.options import Path, listed, no_such_predicate, settings_of
from courteous.verify.production.formulas import (
    INITIALLY,
    SAME,
    Connective,
    Formula,
    atoms_in,
    conjunction,
    disjunction,
    forall,
    negation,
    variables_of,
    write_atom,
)
from courteous.verify.production.histories import Replay
from courteous.verify.production.invariants import write_lemma
from courteous.verify.production.memory import example
from courteous.verify.production.reaching import Outcome, Reaching, describe_bound
from courteous.verify.production.reader import load_productions, read_claim, read_memory, with_assumptions
from courteous.verify.production.system import Claim, Instance, Production, System
from courteous.verify.production.termination import decide_termination
from courteous.verify.solver import Budget, UndecidedError
from courteous.verify.verdicts import Verdict, Witness, all_live

BOUND = 10


class ProductionVerifier:
    """Checks a system against every first memory that meets the assumptions, and every order of firing.

    `facts` fix the first rows of their predicates. `spec` names files of assumptions and properties. Where there is
    no proof, histories of up to `bound` firings are searched. The `timeout` is for each check.
    """

    def __init__(
        self,
        system: System,
        facts: Facts = None,
        *,
        assume: str | Iterable[str] = (),
        spec: Path | Iterable[Path] = (),
        bound: int = BOUND,
        **options: Unpack[Options],
    ) -> None:
        self._settings, self._bound = settings_of(options, bound), bound
        self.system = system = with_assumptions(system + load_productions(*listed(spec)), listed(assume))
        self._fixed = read_memory(system, facts, self._settings) if facts else {}
        self._known = {*system.predicates, *self._fixed}
        for claim in (*system.assumptions, *system.properties):
            self._refuse_unknown(claim)
        for claim in (claim for claim in system.assumptions if claim.final):
            raise InputError("an assumption is about the first memory, not the final one", claim.at)
        self._assumed = conjunction(*(negation(claim.breach) for claim in system.assumptions), *self._fixed_rows())
        if system.assumptions:
            self._refuse_vacuous(self._assumed, "meets all the assumptions")

    def always(self, claim: str) -> Verdict:
        """That it holds in every memory of every run, the first included."""
        return self._check(read_claim(claim))

    def never(self, condition: str) -> Verdict:
        return self._check(read_claim(condition, "never"))

    def finally_(self, claim: str) -> Verdict:
        """That it holds whenever a run ends. It does not say that runs end."""
        return self._check(read_claim(claim, "finally"))

    def properties(self) -> list[Verdict]:
        """Those of the system's files and the `spec` files."""
        return [*map(self._check, self.system.properties)]

    def consistent(self) -> Verdict:
        """An inconsistent memory has an atom and its `neg`, or breaks a mutex."""
        clashes, text = self.system.clashes, "a consistent memory stays consistent"
        if not clashes:
            return Verdict(
                text,
                "proved",
                ("there is no mutex, and no atom has a `neg`",),
            )
        assumed = conjunction(self._assumed, *map(negation, clashes))
        self._refuse_vacuous(assumed, "is consistent and meets all the assumptions")
        return self._check(Claim(text, disjunction(*clashes)), assumed)

    def terminates(self) -> Verdict:
        with self._settings.phase("solving"):
            details, endless, searched = decide_termination(self._reaching(self._assumed))
        if details is None:
            return Verdict("every run ends", "unknown", bound=describe_bound(searched))
        return Verdict("every run ends", "refuted" if endless else "proved", tuple(details), _witness(endless))

    def fires(self, name: str) -> Verdict:
        """The witness of a proof is an input that makes the rule fire."""
        verdict = self.unreachable(name)
        status = {"proved": "refuted", "refuted": "proved"}.get(verdict.status, "unknown")
        return replace(verdict, claim=f"{show(name)} can fire", status=status)  # type: ignore[arg-type]

    def unreachable(self, name: str) -> Verdict:
        outcome = self._firing(self._reaching(self._assumed), self.system.rule(name))
        return _verdict(f"{show(name)} can never fire", outcome, [])

    def dead_rules(self) -> Verdict:
        reaching = self._reaching(self._assumed)
        outcomes: dict[Production, Outcome] = {}
        for rule in reversed(self.system.rules):  # later rules tend to need earlier ones, and one run then shows both
            if rule not in outcomes:
                with reaching.attempt(1 if len(outcomes) + 1 == len(self.system.rules) else 1 / 2):
                    outcome = outcomes[rule] = self._firing(reaching, rule)
                outcomes |= {firing.instance.rule: outcome for firing in outcome.replay.trace} if outcome.replay else {}
        silent = [(rule.title, outcomes[rule]) for rule in self.system.rules if not outcomes[rule].replay]
        dead = [f"{title} can never fire" for title, outcome in silent if outcome.invariant is not None]
        doubtful = {f"{title} is in doubt": each.searched for title, each in silent if each.invariant is None}
        return all_live("every rule can fire", dead, [*doubtful], describe_bound(min(doubtful.values(), default=0)))

    def _refuse_unknown(self, claim: Claim) -> None:
        """A misspelt predicate would be one more input, of which nothing follows."""
        for atom in atoms_in(claim.breach):
            predicate = atom.predicate._replace(role="")
            if atom.predicate.role in ("", INITIALLY) and self._known.isdisjoint([predicate, predicate.complement]):
                raise no_such_predicate(predicate.name, self._known, claim.at, str(predicate))

    def _refuse_vacuous(self, assumed: Formula, wanted: str) -> None:
        reaching = self._reaching(assumed)
        with reaching.attempt():
            if reaching.histories.find(0, reaching.theory.every([]), 0, bool) is None:
                hint = "a variable stands for every term, so give it a range: `p(?X) implies ...`"
                raise InputError(f"no finite memory {wanted}, so anything could be proved", hint=hint)

    def _fixed_rows(self) -> Iterable[Formula]:
        for predicate, rows in self._fixed.items():
            atom = general(predicate)
            cases = (conjunction(*(Atom(SAME, pair) for pair in zip(atom.args, row, strict=True))) for row in rows)
            yield forall(variables_of([atom]), Connective("iff", (atom, disjunction(*cases))))

    def _reaching(self, assumed: Formula, *goals: Formula) -> Reaching:
        try:
            return Reaching(self.system, assumed, self._fixed, goals, Budget(self._settings.limits), self._bound)
        except UndecidedError:
            raise LimitError("the time ran out before the search began", hint="raise --timeout") from None

    def _firing(self, reaching: Reaching, rule: Production) -> Outcome:
        def next_firing(replay: Replay) -> Instance | None:
            return next(filter(replay.machine.applies, replay.machine.matches(rule, {})), None)

        with self._settings.phase("solving"):
            outcome = reaching.decide(self.system.can_fire(rule), shows=next_firing)
        if outcome.replay and (instance := next_firing(outcome.replay)):
            outcome.replay.trace.append(outcome.replay.machine.fire(instance))
        return outcome

    def _check(self, claim: Claim, assumed: Formula | None = None) -> Verdict:
        self._refuse_unknown(claim)
        with self._settings.phase("solving"):
            outcome = self._reaching(assumed or self._assumed, claim.breach).decide(claim.breach, claim.final)
        if not outcome.replay:
            return _verdict(claim.text, outcome, [])
        memory = outcome.replay.machine.memory
        binding = example(claim.breach, memory) or {}
        values = ", ".join(f"{write_term(v)} = {show(value)}" for v, value in binding.items() if "#" not in v.name)
        atoms = ", ".join(map(write_atom, memory.sorted()))
        lines = [
            f"the claim is false{' for ' * bool(values)}{values}",
            f"the {'final ' * claim.final}memory is {{{atoms}}}",
        ]
        return _verdict(claim.text, outcome, lines)


def _witness(replay: Replay | None) -> Witness | None:
    if replay is None:
        return None
    return Witness(tuple(Conclusion(atom.predicate, atom.args) for atom in replay.first), tuple(map(str, replay.trace)))


def _verdict(claim: str, outcome: Outcome, details: list[str]) -> Verdict:
    if outcome.replay:
        return Verdict(claim, "refuted", tuple(details), _witness(outcome.replay))
    if outcome.invariant is None:
        return Verdict(claim, "unknown", bound=describe_bound(outcome.searched))
    return Verdict(claim, "proved", tuple(sorted(f"invariant: {write_lemma(cube)}" for cube in outcome.invariant)))
