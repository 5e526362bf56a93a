"""Everything that can be said about a ruleset without running it."""

from typing import NamedTuple

from courteous.compiler.analysis.cycles import describe_cycle, source_dependencies
from courteous.compiler.analysis.disputes import find_disputes
from courteous.compiler.analysis.strata import stratify
from courteous.compiler.errors import Diagnostic, InputError
from courteous.compiler.pipeline import Request
from courteous.problem import Problem


class Report(NamedTuple):
    findings: list[Diagnostic]
    structure: str  # "acyclic", "stratified" or "not stratified"; empty if errors stand in the way
    cycles: list[str]  # that keep it from being stratified, or else from being acyclic

    @property
    def errors(self) -> list[Diagnostic]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [finding for finding in self.findings if finding.severity == "warning"]


def check(problem: Problem) -> Report:
    findings = problem.compiler.findings(problem.tables.keys())
    try:
        request = Request(problem.outputs(everything=True), (), problem.tables, problem.inputs, optimize=False)
        theory = problem.compiler.theory(request)
    except InputError as error:
        return Report(list(dict.fromkeys([*findings, *error.diagnostics])), "", [])
    graph = source_dependencies(theory.program, find_disputes(theory))
    loops = [stratum for stratum in stratify(graph) if stratum.recursive]
    negative = [stratum for stratum in loops if stratum.negative]
    cycles = []
    for stratum in negative or loops:
        inside = set(stratum.predicates)
        edges = (
            (p, read)
            for p in stratum.predicates
            for read, sign in graph[p].items()
            if read in inside and sign >= stratum.negative
        )
        cycles.append(describe_cycle(graph, *next(edges)))
    return Report(findings, "not stratified" if negative else "stratified" if loops else "acyclic", cycles)
