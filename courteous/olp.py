"""An ordinary program as `.clp` text, with no labels, `neg` or mutexes left in it."""

from courteous.backends.naming import Names, citation, comment_text, predicate_names, variable_name
from courteous.compiler.kinds import DECLARED
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Fails, Program, Step
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.syntax.clp_writer import write_statement
from courteous.compiler.syntax.tree import (
    Aggregate,
    Column,
    Declaration,
    Formula,
    Literal,
    Naf,
    Predicate,
    Rule,
    Test,
    Var,
    conjoin,
)
from courteous.compiler.terms import substitute

_HEADER = "% An ordinary logic program, under the well-founded semantics. `courteous run` runs it.\n"
_GUARDS = "% Nested conditions now stand alone, so a computation may fail in one where the source's guards excuse it."
_TYPES = {kind: name for name, kind in DECLARED.items()}


def write_olp(program: Program) -> str:
    """The rules that find failed computations are left out, because running this finds them again."""
    names = predicate_names([*program.facts, *program.inputs, *program.definitions], BUILTINS)

    def literal(atom: Atom) -> Literal:
        plain = not (atom.predicate.role or atom.predicate.neg)
        return Literal(atom.predicate if plain else Predicate(names[atom.predicate], len(atom.args)), atom.args)

    def condition(step: Step) -> Formula:
        match step:
            case Atom():
                return literal(step) if step.positive else Naf(literal(step))
            case Check(name, args, positive):
                return Test(name, args) if positive else Naf(Test(name, args))
            case Each(name, args):
                return Test(name, args)
            case Equal(args) | Fails(args):
                return Test("equals", args)

    lines = [_GUARDS] * bool(program.failures)
    for predicate, kinds in program.inputs.items():
        written, ours = predicate._replace(role=""), literal(Atom(predicate)).predicate.name
        if ours != written.name:
            lines.append(f"% Supply the rows of {comment_text(str(written))} as {ours}.")
        if (titles := program.columns.get(written)) is not None:
            columns = (Column(name, _TYPES.get(kind, "")) for name, kind in zip(titles, kinds, strict=True))
            lines.append(write_statement(Declaration("input", ours, tuple(columns))))
    for predicate, table in program.facts.items():
        lines += [write_statement(Rule((literal(Atom(predicate, row)),))) for row in dict.fromkeys(table.rows)]
    cited = ""
    for clause in program.clauses:
        if clause.head.predicate in program.failures:
            continue
        if (source := citation(clause)) and source != cited:
            lines.append(f"% {source}")
        cited = source
        clause = _readable(clause)
        body = conjoin(*map(condition, clause.steps))
        if clause.reduce:
            *key, value = clause.head.args
            clause = clause._replace(head=clause.head._replace(args=(*key, Var("result"))))
            body = Test("equals", (Var("result"), Aggregate(clause.reduce, value, body)))
            if not key:  # an empty count or sum would be 0, where this clause gives nothing
                rows = clause.atoms[0]
                body = conjoin(
                    literal(rows._replace(args=substitute(rows.args, dict.fromkeys(clause.variables, Var(""))))), body
                )
        lines.append(write_statement(Rule((literal(clause.head),), body)))
    return _HEADER + "".join(line + "\n" for line in lines)


def _readable(clause: Clause) -> Clause:
    names = Names(variable_name)
    return clause.substitute({variable: Var(names[variable]) for variable in clause.variables})
