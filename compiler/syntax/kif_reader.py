"""Sentences in KIF, and in its dialect GDL."""

from collections.abc import Container, Iterable, Iterator
from itertools import groupby

from courteous.compiler.errors import Diagnostic, InputError
from courteous.compiler.runtime.table import KIF_BUILTINS
from courteous.compiler.runtime.values import LIST
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax import build
from courteous.compiler.syntax.kif_conditions import (
    CONNECTIVES,
    TERM_OPERATORS,
    ConditionReader,
    Negation,
    OutsideFragmentError,
    implication,
    operands,
)
from courteous.compiler.syntax.sexpr import Expression, ExpressionParser, Group, Text, Word, keyword, operator
from courteous.compiler.syntax.tokens import MOST_ERRORS, parse_number
from courteous.compiler.syntax.tree import (
    COLUMN_TYPES,
    EMPTY_LABEL,
    TRUE,
    Column,
    Definition,
    Documentation,
    Formula,
    Literal,
    Mutex,
    Naf,
    Predicate,
    Priority,
    Rule,
    Ruleset,
    Statement,
    Term,
    Test,
    Var,
    conjoin,
    disjoin,
)
from courteous.compiler.syntax.walk import variables

_DEFINITIONS = {"defrelation": "relation", "deffunction": "function", "defunction": "function", "defobject": "object"}
_DECLARATIONS = {"definput": "input", "defsensor": "sensor", "defeffector": "effector"}
STATEMENT_WORDS = frozenset([*_DEFINITIONS, *_DECLARATIONS, "defrule", "defmutex", "defpriority", "defdocumentation"])
_OUTSIDE = "a rule concludes literals joined by `and`; --skip-unsupported leaves such sentences out"
Conclusion = tuple[Formula, Literal]  # a rule's body, and one of its heads


def read_kif(source: Source, skipped: list[Diagnostic] | None = None) -> Ruleset:
    """With `skipped`, the reason for each sentence that is no rule is put there, and is no error."""
    reader = SentenceReader()
    ruleset = reader.ruleset(ExpressionParser(source).expressions(), None if skipped is None else [])
    if skipped is None and reader.builtin_words.isdisjoint(reader.own_words):
        return ruleset
    # A file that defines its own `member` gets its own, even in the sentences above the definition.
    again = SentenceReader(reader.own_predicates, reader.own_functions)
    return again.ruleset(ExpressionParser(source).expressions(), skipped)


def read_gdl(source: Source) -> Ruleset:
    return GameReader().ruleset(ExpressionParser(source).expressions())


def read_sentences(
    content: Source | Expression, predicates: Container[Predicate] = (), functions: Container[str] = ()
) -> Ruleset:
    """A message's sentences. Only the given predicates and functions keep their names over the built-ins'."""
    expressions = ExpressionParser(content).expressions() if isinstance(content, Source) else [content]
    return SentenceReader(predicates, functions).ruleset(expressions)


def read_formula(
    content: Source | Expression, predicates: Container[Predicate] = (), functions: Container[str] = ()
) -> Formula:
    """A query, in which `not` is failure and `neg` is classical negation."""
    return ConditionReader(Negation.FAILURE, predicates, functions).formula(_only(content))


def read_term(
    content: Source | Expression, predicates: Container[Predicate] = (), functions: Container[str] = ()
) -> Term:
    return ConditionReader(Negation.FAILURE, predicates, functions).term(_only(content))


def _only(content: Source | Expression) -> Expression:
    return ExpressionParser(content).only_expression() if isinstance(content, Source) else content


class SentenceReader(ConditionReader):
    def __init__(self, predicates: Container[Predicate] = (), functions: Container[str] = ()) -> None:
        super().__init__(Negation.CLASSICAL, predicates, functions)
        self.own_predicates: set[Predicate] = set()  # defined under a name without escapes
        self.own_functions: set[str] = set()
        self.tabulated: dict[str, Definition] = {}  # functions that `(= (f a) b)` gives values to

    @property
    def own_words(self) -> set[str]:
        return self.own_functions | {predicate.name for predicate in self.own_predicates}

    def ruleset(self, expressions: Iterable[Expression], skipped: list[Diagnostic] | None = None) -> Ruleset:
        statements: list[Statement] = []
        errors: list[Diagnostic] = []
        for expression in expressions:
            try:
                statements += list(self.statements(expression))
            except InputError as error:
                outside = skipped is not None and isinstance(error, OutsideFragmentError)
                (skipped if outside and skipped is not None else errors).extend(error.diagnostics)
                if len(errors) >= MOST_ERRORS:
                    break
        if errors:
            raise InputError.of(errors)
        defined = {each.name for each in statements if type(each) is Definition} if self.tabulated else set()
        return (*(each for name, each in self.tabulated.items() if name not in defined), *statements)

    def statements(self, expression: Expression) -> Iterator[Statement]:
        word, at = operator(expression), expression.at
        if not isinstance(expression, Group):
            if not (isinstance(expression, Word) and expression.text[:1].isalpha()):
                raise InputError("expected a sentence in brackets", at, "a comment starts with `;`")
            yield from self.rules(expression, EMPTY_LABEL, at)
        elif word == "and" and any(operator(part) in STATEMENT_WORDS for part in expression.items[1:]):
            for part in expression.items[1:]:
                yield from self.statements(part)
        elif word not in STATEMENT_WORDS:
            yield from self.rules(expression, EMPTY_LABEL, at)
        elif word in _DEFINITIONS:
            yield self._definition(_DEFINITIONS[word], expression)
        elif word in _DECLARATIONS:
            name, *columns = operands(expression, 1, None, f"({word} NAME COLUMN...)")
            declaration = build.declaration(_DECLARATIONS[word], self.name(name), [*map(self._column, columns)], at)
            self._own(name, declaration.predicate)
            yield declaration
        elif word == "defrule":
            label, sentence = operands(expression, 2, 2, "(defrule LABEL SENTENCE)")
            yield from self.rules(sentence, self.term(label), at)
        elif word == "defmutex":
            left, right, *given = operands(expression, 2, None, "(defmutex LITERAL LITERAL CONDITION...)")
            yield Mutex(self._opposed(left), self._opposed(right), self.conjunction(given), at)
        elif word == "defpriority":
            yield Priority(self.terms(operands(expression, 2, None, "(defpriority STRONGER WEAKER...)")), at)
        else:
            [link] = operands(expression, 1, 1, '(defdocumentation "URL")')
            if not isinstance(link, Text):
                raise InputError("a documentation link is a string", link.at)
            yield Documentation(link.text, at)

    def rules(self, sentence: Expression, label: Term, at: Position | None) -> list[Rule]:
        if operator(sentence) not in CONNECTIVES:
            return [Rule((self._head(sentence, False),), TRUE, label, at)]
        conclusions = list(self.conclusions(sentence, TRUE, False))
        if len(conclusions) == 1:  # as nearly always
            return [Rule((conclusions[0][1],), conclusions[0][0], label, at)]
        groups = (zip(*group, strict=True) for _, group in groupby(conclusions, key=lambda each: id(each[0])))
        return [Rule(heads, bodies[0], label, at) for bodies, heads in groups]

    def conclusions(self, sentence: Expression, body: Formula, neg: bool) -> Iterator[Conclusion]:
        """What the sentence, or its negation, concludes, and under which conditions."""
        word = operator(sentence)
        if not (isinstance(sentence, Group) and word in CONNECTIVES):
            yield body, self._head(sentence, neg)
        elif word in ("not", "neg"):
            yield from self.conclusions(operands(sentence, 1, 1, f"({word} SENTENCE)")[0], body, not neg)
        elif word == ("or" if neg else "and") or (word in ("and", "or") and len(sentence.items) == 2):
            for part in sentence.items[1:]:
                yield from self.conclusions(part, body, neg)
        elif word == ("exists" if neg else "forall"):
            bound, sorts, inner = self.quantifier(sentence)
            if hidden := [variable for variable in bound if variable in variables(body)]:
                message = f"this ?{hidden[0].name} hides the one in the rule's conditions"
                raise OutsideFragmentError(message, hidden[0].at, "give it another name")
            yield from self.conclusions(inner, conjoin(body, *sorts) if sorts else body, neg)
        elif word in ("=>", "<=") and not neg:
            conditions, conclusion = implication(sentence)
            yield from self.conclusions(conclusion, conjoin(body, *map(self.formula, conditions)), False)
        elif word == "<=>" and not neg:
            left, right = operands(sentence, 2, 2, "(<=> SENTENCE SENTENCE)")
            yield from self.conclusions(right, conjoin(body, self.formula(left)), False)
            yield from self.conclusions(left, conjoin(body, self.formula(right)), False)
        else:
            what = f"(not ({word} ...))" if neg else f"({word} ...)"
            hint = "to say that two literals exclude each other, write (defmutex A B)" if word == "and" else _OUTSIDE
            raise OutsideFragmentError(f"a rule cannot conclude {what}", sentence.at, hint)

    def _head(self, sentence: Expression, neg: bool) -> Literal:
        word = operator(sentence)
        if word == "=" and isinstance(sentence, Group) and len(sentence.items) == 3 and not neg:
            call, value = sentence.items[1:]
            if isinstance(call, Group) and call.items and operator(call) not in TERM_OPERATORS:
                return self._function_row(call, value)
        compares = word in KIF_BUILTINS and not word[0].isalpha()
        if compares or word in STATEMENT_WORDS or keyword(sentence) in ("true", "false"):
            hint = "give a name its value with (defobject NAME := TERM)" if word == "=" else _OUTSIDE
            raise OutsideFragmentError(f"a rule cannot conclude `{word or keyword(sentence)}`", sentence.at, hint)
        literal = self.literal(sentence, neg)
        if (word or keyword(sentence)) in KIF_BUILTINS:
            self.own_predicates.add(literal.predicate._replace(neg=False))
        return literal

    def _function_row(self, call: Group, value: Expression) -> Literal:
        """`(= (f a) b)` is the row `(f a b)` of a function."""
        row = self.literal(Group([*call.items, value], call.at))
        name = row.predicate.name
        if not name[:1].isalpha() and operator(call) in KIF_BUILTINS:
            raise OutsideFragmentError("a rule cannot conclude an equation", call.at, _OUTSIDE)
        parameters = tuple(Var(f"x{number}") for number in range(1, len(row.args)))
        self.tabulated.setdefault(name, Definition("function", name, parameters, None, call.at))
        self.own_functions.add(name)
        return row

    def _own(self, name: Expression, predicate: Predicate) -> None:
        if keyword(name) in KIF_BUILTINS:
            self.own_predicates.add(Predicate(predicate.name, predicate.arity))

    def _opposed(self, expression: Expression) -> Literal:
        neg = False
        if isinstance(expression, Group) and operator(expression) in ("not", "neg"):
            [expression], neg = operands(expression, 1, 1, "(not LITERAL)"), True
        if operator(expression) in CONNECTIVES:
            raise InputError("a mutex opposes two literals", expression.at, "put conditions after them")
        return self.literal(expression, neg)

    def _column(self, expression: Expression) -> Column:
        name, *options = expression.items if isinstance(expression, Group) and expression.items else [expression]
        column = Column(self.name(name, "a column's name"))
        for option in options:
            if keyword(option) == ":given":
                column = column._replace(bound=True)
            elif keyword(option) in COLUMN_TYPES and not column.type:
                column = column._replace(type=keyword(option))
            else:
                raise InputError("expected a type or :given", option.at, f"the types are {', '.join(COLUMN_TYPES)}")
        return column

    def _definition(self, kind: str, group: Group) -> Definition:
        form = f"({operator(group)} NAME{' (VARIABLE...)' * (kind != 'object')} := ...)"
        word, *rest = operands(group, 1, None, form)
        name = self.name(word)
        parameters: tuple[Var, ...] = ()
        if kind != "object" and rest and isinstance(listed := rest[0], Group) and not operator(listed)[:1].isalpha():
            parameters, rest = tuple(map(self.variable, listed.items)), rest[1:]
        rest = [part for part in rest[:1] if not isinstance(part, Text)] + rest[1:]  # a string there is a comment
        if rest and (len(rest) != 2 or keyword(rest[0]) != ":="):
            raise OutsideFragmentError("only a complete definition can be evaluated", rest[0].at, f"write {form}")
        if kind == "relation":
            self._own(word, Predicate(name, len(parameters)))
        elif keyword(word) in KIF_BUILTINS and kind == "function":
            self.own_functions.add(name)
        body = None if not rest else self.formula(rest[1]) if kind == "relation" else self.term(rest[1])
        return Definition(kind, name, parameters, body, group.at)


class GameReader(SentenceReader):
    """GDL has no built-ins but `distinct`, ignores case, and means failure by `not`."""

    def name(self, expression: Expression, wanted: str = "a name") -> str:
        return super().name(expression, wanted).lower()

    def variable(self, expression: Expression) -> Var:
        return Var(super().variable(expression).name.lower(), expression.at)

    def constant(self, word: Word) -> Term:
        whole = word.raw.isascii() and word.raw.isdigit() and (word.raw == "0" or word.raw[0] != "0")
        return parse_number(word.raw, word.at) if whole else word.text.lower()

    def application(self, group: Group) -> Term:
        name, args = self.name(group.items[0], "a function's name"), self.terms(group.items[1:])
        return build.compound(name, args, group.at) if args or name != LIST else name

    def statements(self, expression: Expression) -> Iterator[Statement]:
        conditions: list[Expression] = []
        head = expression
        if isinstance(expression, Group) and operator(expression) == "<=":
            conditions, head = implication(expression)
        if operator(head) in ("<=", "and", "or", "not", "distinct"):
            raise InputError(f"a GDL rule cannot conclude ({operator(head)} ...)", head.at)
        yield Rule((self.literal(head),), self.conjunction(conditions), at=expression.at)

    def formula(self, expression: Expression) -> Formula:
        if isinstance(expression, Group):
            match operator(expression):
                case "and":
                    return self.conjunction(expression.items[1:])
                case "or":
                    return disjoin(*map(self.formula, expression.items[1:]))
                case "not":
                    return Naf(self.formula(operands(expression, 1, 1, "(not SENTENCE)")[0]), expression.at)
                case "distinct":
                    pair = operands(expression, 2, 2, "(distinct TERM TERM)")
                    return Test("notEquals", self.terms(pair), expression.at)
        return self.literal(expression)
