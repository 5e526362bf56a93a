"""The system theory as SMT-LIB, for conjectures and provers of the user's own."""

from typing import Any

from courteous.backends.naming import Names, comment_text, predicate_name, variable_name
from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.templates import render
from courteous.verify.production.formulas import (
    HALTED,
    INITIALLY,
    SAME,
    Formula,
    conjunction,
    disjunction,
    negation,
)
from courteous.verify.production.system import Production, System


def write_smtlib(system: System) -> str:
    return _Writer(system).theory()


def _call(name: str, *args: str) -> str:
    return f"({' '.join([name, *args])})" if args else name


def _constructor(name: str, arity: int) -> str:
    return f"({name}{''.join(f' ({name}.{number} Term)' for number in range(1, arity + 1))})"


def _plain(text: str, neg: bool = False) -> str:
    return predicate_name(Predicate(text, 0, neg)).removeprefix("p_")


class _Writer:
    """A prefix keeps each kind of name apart from the others, and from SMT-LIB's own."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.functors = Names[tuple[Any, int]](lambda key: f"t_{_plain(show(key[0]))}")
        self.predicates = Names[Predicate](lambda predicate: f"p_{_plain(predicate.name, predicate.neg)}")
        self.rules = Names[Production](lambda rule: f"r_{_plain(rule.name)}")
        self.variables = Names[Var](lambda variable: f"?{variable_name(variable)}")

    def theory(self) -> str:
        system = self.system
        parts = {
            "rules": [*map(self._rule, system.rules)],
            "unfinished": self._formula(negation(system.is_final)),
            "assumed": self._formula(conjunction(HALTED.negated, *(negation(c.breach) for c in system.assumptions))),
            "inconsistent": self._formula(disjunction(*system.clashes)),
            "properties": [
                {
                    "text": comment_text(claim.text),
                    "final": claim.final,
                    "formula": self._formula(negation(claim.breach)),
                }
                for claim in system.properties
            ],
        }
        datatypes = {
            "Term": ["(other (other.1 Int))", *(_constructor(name, key[1]) for key, name in self.functors.items())],
            "Atom": ["(halted)", *(_constructor(name, p.arity) for p, name in self.predicates.items())],
            "Firing": [_constructor(name, len(rule.variables)) for rule, name in self.rules.items()],
        }
        return render("verify/theory.smt2.j2", datatypes=datatypes.items(), **parts)

    def _rule(self, rule: Production) -> dict[str, str]:
        name, result = self.rules[rule], "w"
        for atoms, there in ((rule.matched, "false"), (rule.added, "true")):
            for atom in atoms:
                result = _call("store", result, self._atom(atom), there)
        values = " ".join(f"({self.variables[v]} ({name}.{n} f))" for n, v in enumerate(rule.variables, 1))
        applicable = self._formula(self.system.applicable(rule))
        return {
            "name": name,
            "citation": comment_text(rule.title),
            "applicable": _call("let", f"({values})", applicable) if values else applicable,
            "result": _call("let", f"({values})", result) if values else result,
        }

    def _term(self, term: Any) -> str:
        if type(term) is Var:
            return self.variables[term]
        if type(term) is tuple and term[1:]:
            return _call(self.functors[term[0], len(term) - 1], *map(self._term, term[1:]))
        return self.functors[term, 0]

    def _atom(self, atom: Atom) -> str:
        if atom.predicate == HALTED.predicate:
            return "halted"
        return _call(self.predicates[atom.predicate._replace(role="")], *map(self._term, atom.args))

    def _formula(self, formula: Formula) -> str:
        if isinstance(formula, Atom):
            if formula.predicate == SAME:
                text = _call("=", *map(self._term, formula.args))
            else:
                text = _call("select", "w0" if formula.predicate.role == INITIALLY else "w", self._atom(formula))
            return text if formula.positive else _call("not", text)
        parts = [*map(self._formula, formula.parts)]
        if formula.variables:
            bound = " ".join(f"({self.variables[variable]} Term)" for variable in formula.variables)
            return _call(formula.operator, f"({bound})", *parts)
        if not parts:
            return "true" if formula.operator == "and" else "false"
        return _call("=" if formula.operator == "iff" else formula.operator, *parts)
