"""Statements in `.bdi` syntax: those of `.clp`, and the plans, the environment and the properties."""

from collections.abc import Callable, Mapping
from typing import Any

from courteous.bdi.property_reader import PropertyParser
from courteous.bdi.tree import (
    SET_ALARM,
    Achieve,
    ActionDeclaration,
    Body,
    Change,
    Do,
    Document,
    If,
    Plan,
    Property,
    Step,
    Update,
    While,
)
from courteous.compiler.errors import InputError
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.clp_reader import StatementParser
from courteous.compiler.syntax.tree import TRUE, Formula, Literal, Predicate, Rule, Statement, Var

_KEYWORDS = ("agent", "rules", "facts", "plan", "action", "initially", "outcome", "event", "property", "fair")
_NO_RULE = Rule((Literal(Predicate("", 0, False, "bdi"), ()),))  # holds the place of a statement of ours in the ruleset
_ENDS_BODY = frozenset([".", "else", "end", ""])
# A declared environment has no clock, so an alarm that is set may ring after any cycle.
_ALARMS = """
    outcome set_alarm(?, ?Label) causes alarm_set(?Label).
    event alarm(?Label) given alarm_set(?Label) causes neg alarm_set(?Label)."""


def read_bdi(source: Source) -> Document:
    document = _read(source)
    if not document.plans:
        hint = "write one, as in `plan greet on start do wave.`; a file of rules goes after the agent's file"
        raise InputError("this file has no plans", (source, 0), hint)
    modelled = {change.head.predicate for change in document.outcomes}
    if Predicate(SET_ALARM, 2) in {action.predicate for action in document.attempts} - modelled:
        alarms = _read(Source(_ALARMS, "<alarms>"))
        document.outcomes += alarms.outcomes
        document.events += alarms.events
    return document


def _read(source: Source) -> Document:
    parser = _Parser(source)
    parser.document.ruleset = tuple(statement for statement in parser.ruleset() if statement != _NO_RULE)
    return parser.document


class _Parser(StatementParser, PropertyParser):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.document = Document()

    def statement(self) -> Statement:
        document, at = self.document, self.here
        if self.peek().lower() == "fair" and self.peek(1).lower() in (":", "given"):
            self.take()
        elif self.peek(1) == "(" or not self.accept_prefix(*_KEYWORDS):
            return super().statement()
        match self.peek(-1).lower():
            case "agent":
                if document.name:
                    raise InputError("the agent already has a name", at, "a file describes one agent")
                document.name = self.name()
            case "rules":
                document.includes.append(self._file('write `rules "policy.clp".`'))
            case "facts":
                document.tables.append(self._file('write `facts "stock.csv".`'))
            case "plan":
                document.plans.append(self._plan(at))
            case "action":
                document.actions.append(self._action())
            case "initially":
                document.worlds.append(self._literals())
            case "outcome":
                document.outcomes.append(self._change("an action", signals=self._event, fails=lambda: True))
            case "event":
                document.events.append(self._change("an event"))
            case "fair":
                given = self.property_cases()
                document.fairness.append(Property("fair", self.claim(), at, given))
            case _:
                name, given = self.name("the property's name"), self.property_cases()
                document.properties.append(Property(name, self.claim(), at, given))
        if not self.accept("."):
            raise self._unfinished()
        return _NO_RULE

    def _file(self, hint: str) -> tuple[str, Position]:
        at = self.here
        if not self.peek().startswith('"'):
            raise InputError("a file's name is a string", at, hint)
        return str(self.term()), at

    def _clauses(self, readers: Mapping[str, Callable[[], Any]], last: str) -> dict[str, Any]:
        """The parts that begin with these keywords, in any order, up to `last`."""
        found: dict[str, Any] = {}
        while (word := self.peek().lower()) in readers:
            if word in found:
                raise InputError(f"`{word}` is given twice", self.here, "join conditions with `and`")
            self.take()
            found[word] = readers[word]()
        if last == "." and self.place(self.index).line > self.place(self.index - 1).line and word in ("", *_KEYWORDS):
            raise self._unfinished()
        if word != last:
            wanted = ", ".join(f"`{keyword}`" for keyword in readers if keyword not in found)
            raise self.unexpected(
                f"{wanted} or `{last}`" if wanted else f"`{last}`", "join conditions with `and`" * (word == ",")
            )
        return found

    def _plan(self, at: Position) -> Plan:
        name = self.name("the plan's name")
        conditions = dict.fromkeys(("pre", "context", "post"), self._test)
        parts = self._clauses({"on": self._event, **conditions, "priority": self.term}, "do")
        if "on" not in parts and "post" not in parts:
            hint = "give it a trigger, `on EVENT`, or a postcondition for `achieve` to find, `post LITERAL`"
            raise InputError(f"nothing can start the plan {name}", at, hint)
        self.take()
        body = self._body()
        if self.peek().lower() in ("else", "end"):
            raise InputError(f"this `{self.peek()}` belongs to no `if` or `while`", self.here)
        return Plan(name, body, at, parts.pop("on", None), **parts)

    def _body(self) -> Body:
        steps: list[Step] = []
        while True:
            if self.peek().lower() in _ENDS_BODY:
                raise self.unexpected("a step", "write `skip` to do nothing")
            if not self.accept("skip"):
                steps.append(self._step())
            separated = self.accept(";")
            if self.peek().lower() in _ENDS_BODY:
                return tuple(steps)
            if not separated and self.peek().lower() in _KEYWORDS:
                raise self._unfinished()
            if not separated and self.peek(-1).lower() != "end":
                raise self.unexpected("`;` or `.`", "put `;` between steps, and end the plan with `.`")

    def _step(self) -> Step:
        at, word = self.here, self.peek().lower()
        if word not in ("achieve", "believe", "forget", "if", "while"):
            return Do(self.plain_literal("an action"))
        self.take()
        if word in ("believe", "forget"):
            return Update(word, self._literals())
        test = self._test()
        if word == "achieve":
            return Achieve(test, at)
        self.expect("then" if word == "if" else "do")
        with self.nested():
            body = self._body()
            otherwise = self._body() if word == "if" and self.accept("else") else ()
        self.expect("end", f"every `{word}` has its own `end`")
        return If(test, body, otherwise, at) if word == "if" else While(test, body, at)

    def _action(self) -> ActionDeclaration:
        at, head = self.here, self.plain_literal("an action")
        named = [argument for argument in head.args if argument != Var("")]
        if len(set(named)) < len(named) or not all(isinstance(argument, Var) for argument in named):
            raise InputError("an action's parameters are distinct variables", at, "write `action visit(?Place).`")
        return ActionDeclaration(head, **self._clauses({"pre": self.formula, "post": self.formula}, "."))

    def _change(self, what: str, **more: Callable[[], Any]) -> Change:
        head = self.plain_literal(what)
        readers = {"given": self.formula, "causes": self._literals, "observe": self._literals, **more}
        return Change(head, **self._clauses(readers, "."))

    def _test(self) -> Formula:
        """As in other plan languages, `true` always holds."""
        test = self.formula()
        return TRUE if test == Literal(Predicate("true", 0), ()) else test

    def _event(self) -> Literal:
        return self.plain_literal("an event")

    def _literals(self) -> tuple[Literal, ...]:
        literals = []
        while True:
            if self.peek().lower() in ("naf", "not") and self.peek(1) not in ("(", ".", ";"):
                raise self.unexpected("a literal", "write `neg p` to say that p is false")
            literals.append(self.literal())
            if not self.accept("and"):
                return tuple(literals)
