"""Files of example cases: facts in `.clp` syntax, then what must and must not follow."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.runtime.values import String
from courteous.compiler.source import Place, Source
from courteous.compiler.syntax.clp_reader import StatementParser
from courteous.compiler.syntax.tree import TRUE, Formula, Literal, Rule, Statement
from courteous.compiler.terms import is_value

SUFFIX = ".cases"
_DIRECTIVES = ("case", "expect", "rules", "facts")


class Expectation(NamedTuple):
    wanted: str  # yes, no, undefined or conflict
    query: Formula
    place: Place


@dataclass
class Case:
    name: str
    place: Place
    statements: list[Statement] = field(default_factory=list)
    files: list[str | dict[str, str]] = field(default_factory=list)  # as `facts` takes them
    expectations: list[Expectation] = field(default_factory=list)


class Suite(NamedTuple):
    file: str
    rules: list[str]  # the files that it names, if any
    helpers: list[Statement]  # rules of its own, which come before the first case
    shared: Case  # the facts that come before the first case
    cases: list[Case]


def read_cases(path: str | PathLike[str]) -> Suite:
    return _CasesParser(Source(decode(read_bytes(path), str(path)), str(path))).suite()


class _CasesParser(StatementParser):
    def suite(self) -> Suite:
        suite = Suite(self.source.name, [], [], Case("", Place(self.source.name)), [])
        while self.peek():
            current, place = suite.cases[-1] if suite.cases else suite.shared, self.place(self.index)
            if not self._accept_directive():
                statement = self.statement()
                is_fact = isinstance(statement, Rule) and statement.body == TRUE
                if suite.cases and not is_fact:
                    hint = "move this above the first case, or into a rule file"
                    raise InputError("a case holds only facts and expectations", place, hint)
                (current.statements if is_fact else suite.helpers).append(statement)
                continue
            match self.peek(-1).lower():
                case "case":
                    suite.cases.append(Case(self._string("the case's name"), place))
                case "rules" if suite.cases:
                    raise InputError("`rules` goes before the first case", place)
                case "rules":
                    suite.rules.append(self._path())
                case "facts":
                    name = self.name() if self.peek(1) == "=" else ""
                    self.accept("=")
                    current.files.append({name: self._path()} if name else self._path())
                case _ if not suite.cases:
                    raise InputError("this expectation is in no case", place, 'start one with `case "NAME".`')
                case _:
                    current.expectations.append(self._expectation(place))
            if not self.accept("."):
                raise self._unfinished()
        _check(suite)
        return suite

    def _accept_directive(self) -> bool:
        """`case(ann).` and `expect.` are facts."""
        if self.accept_prefix(*_DIRECTIVES):
            return True
        goes_on = self.peek(1)[:1] in ('"', "?") or (self.peek(1).isidentifier() and self.peek(1).lower() != "and")
        if goes_on and (hint := did_you_mean(self.peek(), _DIRECTIVES)):
            raise InputError(f"{self.peek()} starts no statement", self.here, hint)
        return False

    def _string(self, what: str) -> str:
        if not self.peek().startswith('"'):
            raise self.unexpected(f"{what}, in double quotes")
        at, text = self.here, self.term()
        if not isinstance(text, String):
            raise InputError(f"expected only {what}", at)
        return str(text)

    def _path(self) -> str:
        return str(Path(self.source.name).parent / self._string("a file's name"))

    def _expectation(self, place: Place) -> Expectation:
        wanted = self.peek(-1).lower() if self.accept_prefix("no", "undefined", "conflict") else "yes"
        if self.peek().lower() == "not" and self.peek(1).isidentifier():
            raise InputError("`not` could mean two things", self.here, "write `expect no ...` or `expect neg ...`")
        query = self.formula()
        if wanted == "conflict" and not (isinstance(query, Literal) and is_value(query.args)):
            raise InputError("a conflict is expected of one literal, without variables", place)
        return Expectation(wanted, query, place)


def _check(suite: Suite) -> None:
    if not suite.cases:
        raise InputError("this file has no case", Place(suite.file), 'start one with `case "NAME".`')
    names: dict[str, Case] = {}
    for case in suite.cases:
        if not case.expectations:
            raise InputError("this case expects nothing", case.place, "add `expect LITERAL.` or `expect no LITERAL.`")
        if (first := names.setdefault(case.name, case)) is not case:
            raise InputError("two cases have this name", case.place, notes=[("here is the other", first.place)])
