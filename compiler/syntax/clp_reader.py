"""Statements in `.clp` syntax."""

from functools import cached_property

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import String
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.build import claim_own, declaration
from courteous.compiler.syntax.clp_conditions import COMPARISONS, ConditionParser, is_word
from courteous.compiler.syntax.tokens import MOST_ERRORS
from courteous.compiler.syntax.tree import (
    COLUMN_TYPES,
    EMPTY_LABEL,
    TRUE,
    Column,
    Declaration,
    Definition,
    Documentation,
    Formula,
    Literal,
    Mutex,
    Priority,
    Rule,
    Ruleset,
    Statement,
    Term,
)

KEYWORDS = frozenset(["mutex", "mutex_head", "priority", "input", "sensor", "effector", "define", "documentation"])


def read_clp(source: Source) -> Ruleset:
    return StatementParser(source).ruleset()


def read_formula(source: Source) -> Formula:
    """A query: a rule body, with or without a full stop."""
    parser = ConditionParser(source)
    formula = parser.formula()
    parser.accept(".")
    if parser.peek():
        raise parser.unexpected("`and`, `or` or the end")
    return formula


def read_term(source: Source) -> Term:
    parser = ConditionParser(source)
    term = parser.term()
    if parser.peek():
        raise parser.unexpected("the end")
    return term


class StatementParser(ConditionParser):
    @cached_property
    def quoted(self) -> set[str]:
        """Built-ins' names that are quoted where the file defines them, and so do not hide the built-in."""
        return set()

    def ruleset(self) -> Ruleset:
        statements: list[Statement] = []
        errors: list[InputError] = []
        while self.tokens[self.index] and len(errors) < MOST_ERRORS:
            try:
                statements.append(self.statement())
            except InputError as error:
                errors.append(error)
                self.depth = 0
                self._skip_statement()
        if errors:
            raise InputError.of(found for error in errors for found in error.diagnostics)
        return claim_own(tuple(statements), self.quoted) if self.names_builtins else tuple(statements)

    def _skip_statement(self) -> None:
        """Up to a full stop that has space after it, and so is not part of a mistyped number."""
        while token := self.take():
            if token == "." and self.offsets[self.index] > self.offsets[self.index - 1] + 1:
                return

    def statement(self) -> Statement:
        at = (self, self.index)
        keyword = self.tokens[self.index].lower()
        statement = (self._keyword_statement(keyword, at) if keyword in KEYWORDS else None) or self._rule(at)
        if self.tokens[self.index] != ".":
            raise self._unfinished()
        self.index += 1
        return statement

    def _unfinished(self) -> InputError:
        if self.peek() == "," and self.peek(-1).isdigit() and self.peek(1).isdigit():
            return self.unexpected("`.`", "a number has a decimal point, and no thousands separators: 1234.5")
        if self.peek() in (",", ";", "&", "|"):
            return self.unexpected("`.`", "join conditions with `and` or `or`")
        last = self.place(self.index - 1)
        if self.peek() and self.place(self.index).line == last.line:
            return self.unexpected("`.`", self._statement_hint())
        after = last._replace(column=last.column + len(self.peek(-1)))
        return InputError("this statement has no full stop", after, "end it with `.`, or go on with `and` or `or`")

    def _statement_hint(self) -> str:
        if self.peek() in COMPARISONS:
            return "a comparison is a condition with two sides: `head <- 0 < ?X and ?X < 2.`"
        if self.peek() == "-":
            return "quote a name that has a hyphen in it: 'gift-card'"
        if self.peek(-1).lower() in ("naf", "fneg", "not"):
            return "a rule concludes `p` or `neg p`; `naf` stands only in conditions"
        return "a statement is `head.` or `head <- condition and condition.`"

    def _rule(self, at: Position) -> Rule:
        label: Term = EMPTY_LABEL
        if self.tokens[self.index] == "<":
            self.index += 1
            if self.tokens[self.index + 1] == ">" and is_word(self.tokens[self.index]):
                label = self.take()
            elif self.peek() != ">":
                label = self.term()
            self.expect(">")
        heads = [self._head()]
        while self.tokens[self.index].lower() == "and":
            self.index += 1
            heads.append(self._head())
        body: Formula = TRUE
        if self.tokens[self.index] == "<-":
            self.index += 1
            if self.tokens[self.index] != ".":
                body = self.formula()
        return Rule(tuple(heads), body, label, at)

    def _head(self) -> Literal:
        start = self.index
        head = self.literal()
        if head.predicate.name in BUILTINS and self.tokens[start + head.predicate.neg][0] == "'":
            self.quoted.add(head.predicate.name)
        return head

    def _defined_name(self, wanted: str = "a name") -> str:
        name = self.name(wanted)
        if self.peek(-1)[0] == "'":
            self.quoted.add(name)
        return name

    def _keyword_statement(self, keyword: str, at: Position) -> Statement | None:
        if keyword == "mutex_head" and self.peek(1) == "<-":
            self.index += 2
            return self._mutex(at)
        if self.peek(1) == "(":  # `priority (ann).` is a fact, and `priority (a) > b.` is not
            if keyword != "priority" or self.after_brackets(self.index + 1) not in (">", "+", "-", "*", "/"):
                return None
            self.index += 1
        elif not self.accept_prefix(keyword):
            return None
        match keyword:
            case "mutex" | "mutex_head":
                return self._mutex(at)
            case "priority":
                labels = [self.term()]
                self.expect(">", "write `priority stronger > weaker.`")
                labels.append(self.term())
                while self.accept(">"):
                    labels.append(self.term())
                return Priority(tuple(labels), at)
            case "define":
                return self._definition(at)
            case "documentation":
                link = self.term()
                if not isinstance(link, String):
                    raise InputError("a documentation link is a string", at, 'write `documentation "URL".`')
                return Documentation(str(link), at)
        return self._declaration(keyword, at)

    def _mutex(self, at: Position) -> Mutex:
        left = self.literal()
        self.expect("and", "a mutex opposes two literals: `mutex a and b.`")
        right = self.literal()
        if self.peek().lower() == "and":
            raise self.unexpected("`given` or `.`", "a mutex opposes two literals; put conditions after `given`")
        if self.peek() == "." and self.peek(1).lower() == "mutex_given":
            self.index += 1
        if not (self.accept("given") or self.accept("mutex_given")):
            return Mutex(left, right, TRUE, at)
        self.accept("<-")
        return Mutex(left, right, self.formula(), at)

    def _declaration(self, kind: str, at: Position) -> Declaration:
        name = self._defined_name("a predicate")
        columns = self.separated(self._column, ")") if self.accept("(") else ()
        names = [column.name for column in columns]
        bound = set()
        if kind == "sensor" and self.accept("given"):
            while True:
                place, column = self.here, self.name("a column's name")
                if column not in names:
                    raise InputError(f"{name} has no column {column}", place, did_you_mean(column, names))
                bound.add(column)
                if not self.accept(","):
                    break
        return declaration(kind, name, [column._replace(bound=column.name in bound) for column in columns], at)

    def _column(self) -> Column:
        name = self.name("a column's name")
        if not self.accept(":"):
            return Column(name)
        if self.peek().lower() not in COLUMN_TYPES:
            raise self.unexpected("a type", f"the types are {', '.join(COLUMN_TYPES)}")
        return Column(name, self.take().lower())

    def _definition(self, at: Position) -> Definition:
        if self.accept_prefix("function", "relation", "object"):
            kind = self.peek(-1).lower()
            name = self._defined_name()
            return Definition(kind, name, self.separated(self.variable, ")") if self.accept("(") else (), None, at)
        name = self._defined_name()
        bracketed = self.accept("(")
        parameters = self.separated(self.variable, ")") if bracketed else ()
        if self.accept("<-"):
            return Definition("relation", name, parameters, self.formula(), at)
        self.expect("=", "write `define f(?X) = TERM.` or `define p(?X) <- CONDITION.`")
        return Definition("function" if bracketed else "object", name, parameters, self.term(), at)
