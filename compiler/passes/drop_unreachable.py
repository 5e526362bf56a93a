"""Keeps only what the outputs depend on."""

from dataclasses import replace

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.strata import dependencies
from courteous.compiler.program import Program


def drop_unreachable(program: Program) -> Program:
    """With output `a`, `a <- b.  b.  c <- b.` becomes `a <- b.  b.` Conflicts and failures count as outputs."""
    needed = reachable(dependencies(program.clauses), [*program.outputs, *program.ties, *program.failures])
    return replace(
        program,
        clauses=tuple(clause for clause in program.clauses if clause.head.predicate in needed),
        facts={predicate: table for predicate, table in program.facts.items() if predicate in needed},
        demands={predicate: sensor for predicate, sensor in program.demands.items() if predicate in needed},
        inputs={predicate: kinds for predicate, kinds in program.inputs.items() if predicate in needed},
    )
