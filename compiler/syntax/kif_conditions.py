"""Terms and conditions in KIF."""

from collections.abc import Container, Sequence
from enum import Enum, auto

from courteous.compiler.errors import InputError
from courteous.compiler.runtime.table import KIF_BUILTINS
from courteous.compiler.runtime.values import LIST, String, Value
from courteous.compiler.source import Position
from courteous.compiler.syntax import build
from courteous.compiler.syntax.sexpr import Expression, Group, Text, Word, keyword, operator
from courteous.compiler.syntax.tree import (
    TRUE,
    Aggregate,
    And,
    Call,
    Choice,
    Exists,
    Forall,
    Formula,
    Literal,
    Naf,
    Or,
    Predicate,
    Term,
    Test,
    Var,
    conjoin,
    disjoin,
)

AGGREGATE_WORDS = {"setofall": "setofall", "the": "the"} | {f"{n}all": n for n in ("count", "sum", "min", "max", "avg")}
TERM_OPERATORS = frozenset([*AGGREGATE_WORDS, "quote", "backquote", "unquote", "if", "cond", "lambda", "kappa", LIST])
CONNECTIVES = frozenset(["and", "or", "not", "naf", "neg", "=>", "<=", "<=>", "exists", "forall"])
CURLY_QUOTES = "\u201c\u201e\u2018"
_FAILURE_HINT = "for `cannot be concluded`, write (naf ...)"


class OutsideFragmentError(InputError):
    """A sentence that may be good KIF, but is no rule."""


class Negation(Enum):
    """What `not` means."""

    CLASSICAL = auto()
    FAILURE = auto()


def operands(group: Group, least: int, most: int | None, form: str) -> list[Expression]:
    found = group.items[1:]
    if len(found) < least or (most is not None and len(found) > most):
        raise InputError(f"`{operator(group)}` has the wrong number of parts", group.at, f"write {form}")
    return found


def is_variable(expression: Expression) -> bool:
    return type(expression) is Word and expression.raw[0] in "?@" and expression.raw != "@"


def _refuse_punctuation(word: Word) -> None:
    """KIF would take these marks as part of a symbol, which is never what was meant."""
    if "," in word.raw:
        hint = "spaces separate arguments, and a number is written 1234.5; for a symbol, write the comma as \\,"
        raise InputError(f"{word.raw[:40]} has a comma in it", word.at, hint)
    if word.raw[0] in CURLY_QUOTES:
        raise InputError("this quotation mark starts no string", word.at, "use straight quotes")


class ConditionReader:
    """`predicates` and `functions` are the user's own, which keep their names over the built-ins'."""

    def __init__(self, negation: Negation, predicates: Container[Predicate] = (), functions: Container[str] = ()):
        self.negation = negation
        self.predicates = predicates
        self.functions = functions
        self.constants: dict[str, Term] = {}  # the value of each word so far
        self.builtin_words: set[str] = set()  # that were read as built-ins

    def name(self, expression: Expression, wanted: str = "a name") -> str:
        if type(expression) is Word and not is_variable(expression):
            return expression.text
        kind = OutsideFragmentError if is_variable(expression) else InputError
        found = "a variable" if type(expression) is Word else "a string" if type(expression) is Text else "a list"
        raise kind(f"expected {wanted}, found {found}", expression.at)

    def variable(self, expression: Expression) -> Var:
        if not (type(expression) is Word and is_variable(expression)):
            raise InputError("expected a variable", expression.at, "a variable starts with `?`")
        if "," in expression.raw and expression.raw == expression.text:
            _refuse_punctuation(expression)
        return Var(expression.text.removeprefix("?"), expression.at)

    def constant(self, word: Word) -> Term:
        if word.text != word.raw or word.text.isidentifier():
            return word.text
        if word.text not in self.constants:
            _refuse_punctuation(word)
            self.constants[word.text] = build.constant(word.text, word.at)
        return self.constants[word.text]

    def terms(self, expressions: Sequence[Expression]) -> tuple[Term, ...]:
        return tuple(map(self.term, expressions))

    def term(self, expression: Expression) -> Term:
        if isinstance(expression, Word):
            return self.variable(expression) if is_variable(expression) else self.constant(expression)
        if isinstance(expression, Text):
            return String(expression.text)
        return self.application(expression) if expression.items else (LIST,)

    def application(self, group: Group) -> Term:
        word, at = operator(group), group.at
        if is_variable(group.items[0]):
            return Call("functionValue", self.terms(group.items), at)
        name = self.name(group.items[0], "a function's name")
        if word in TERM_OPERATORS:
            return self._term_operation(word, group)
        args = self.terms(group.items[1:])
        builtin = KIF_BUILTINS.get(word)
        if builtin is None or builtin.gives is None or name in self.functions:
            return build.compound(name, args, at)
        self.builtin_words.add(name)
        return build.operation(builtin.name, args, at)

    def _term_operation(self, word: str, group: Group) -> Term:
        if word == LIST:
            return (LIST, *self.terms(group.items[1:]))
        if word == "quote":
            return Call("quoted", (self._quoted(operands(group, 1, 1, "(quote EXPRESSION)")[0]),), group.at)
        if word in AGGREGATE_WORDS:
            value, body = operands(group, 2, 2, f"({word} TERM SENTENCE)")
            return Aggregate(AGGREGATE_WORDS[word], self.term(value), self.formula(body), group.at)
        if word == "if":
            parts = operands(group, 2, None, "(if SENTENCE TERM [TERM])")
        elif word == "cond":
            parts = [part for clause in operands(group, 1, None, "(cond (SENTENCE TERM)...)") for part in _pair(clause)]
        else:
            hint = "build a list with listof" if "quote" in word else "name it with deffunction or defrelation"
            raise OutsideFragmentError(f"{word} is not supported", group.at, hint)
        branches = [(self.formula(parts[n]), self.term(parts[n + 1])) for n in range(0, len(parts) - 1, 2)]
        if len(branches) > 1 and branches[-1][0] == TRUE:
            return Choice(tuple(branches[:-1]), branches[-1][1], group.at)
        return Choice(tuple(branches), self.term(parts[-1]) if len(parts) % 2 else None, group.at)

    def _quoted(self, expression: Expression) -> Value | Term:
        if isinstance(expression, Group):
            return (LIST, *map(self._quoted, expression.items))
        return self.constant(expression) if isinstance(expression, Word) else String(expression.text)

    def literal(self, expression: Expression, neg: bool = False) -> Literal:
        items = expression.items if type(expression) is Group else [expression]
        if not items:
            raise InputError("expected a sentence, found ()", expression.at)
        name, args = self.name(items[0], "a relation's name"), tuple(map(self.term, items[1:]))
        return Literal(Predicate(name, len(args), neg), args, expression.at)

    def conjunction(self, expressions: Sequence[Expression]) -> Formula:
        return conjoin(*[self.formula(expression) for expression in expressions])

    def formula(self, expression: Expression) -> Formula:
        word = operator(expression)
        if not (isinstance(expression, Group) and word in CONNECTIVES):
            return self.atom(expression)
        match word:
            case "and":
                return self.conjunction(expression.items[1:])
            case "or":
                return disjoin(*[self.formula(part) for part in expression.items[1:]])
            case "exists" | "forall":
                return self._quantified(expression)
            case "<=>":
                left, right = map(self.formula, operands(expression, 2, 2, "(<=> SENTENCE SENTENCE)"))
                if any(operator(part) in CONNECTIVES for part in expression.items[1:]):  # each level would double it
                    raise OutsideFragmentError("in a condition, <=> joins two simple sentences", expression.at)
                return And(tuple(Naf(conjoin(a, Naf(b)), expression.at) for a, b in ((left, right), (right, left))))
            case "=>" | "<=":
                conditions, conclusion = implication(expression)
                if word == "<=" and is_variable(conclusion):
                    raise OutsideFragmentError("`<=` is implication", expression.at, "`at most` is `=<`")
                return Naf(conjoin(self.conjunction(conditions), Naf(self.formula(conclusion))), expression.at)
        body = self.formula(operands(expression, 1, 1, f"({word} SENTENCE)")[0])
        if word == "naf" or (word == "not" and self.negation is Negation.FAILURE):
            return Naf(body, expression.at)
        at = expression.at
        return _negated(body, (build.ClassicalNot(at[0]), at[1]) if at and word == "not" else at)

    def atom(self, expression: Expression) -> Formula:
        if keyword(expression) in ("true", "false"):
            return TRUE if keyword(expression) == "true" else Or(())
        if type(expression) is Group and expression.items and is_variable(expression.items[0]):
            return Test("relationHolds", self.terms(expression.items), expression.at)
        literal = self.literal(expression)
        name, arity, _, _ = literal.predicate
        builtin = KIF_BUILTINS.get(operator(expression))
        if builtin is None or builtin.gives is not None or not builtin.accepts(arity):
            return literal
        if Predicate(name, arity) in self.predicates:
            return literal
        self.builtin_words.add(name)
        return Test(builtin.name, literal.args, literal.at, name)

    def quantifier(self, group: Group) -> tuple[tuple[Var, ...], list[Formula], Expression]:
        """Its variables, the conditions that `(?x human)` puts on them, and its sentence."""
        listed, body = operands(group, 2, 2, f"({operator(group)} (VARIABLE...) SENTENCE)")
        bound, sorts = [], []
        for each in listed.items if isinstance(listed, Group) else [listed]:
            if isinstance(each, Group):
                variable, sort = _pair(each)
                sorts.append(self.atom(Group([sort, variable], each.at)))
            bound.append(self.variable(each.items[0] if isinstance(each, Group) else each))
        return tuple(bound), sorts, body

    def _quantified(self, group: Group) -> Formula:
        bound, sorts, sentence = self.quantifier(group)
        if operator(group) == "exists":
            body = conjoin(*sorts, self.formula(sentence))
            return Exists(bound, body) if bound else body
        if isinstance(sentence, Group) and operator(sentence) in ("=>", "<="):
            conditions, conclusion = implication(sentence)
            condition, body = conjoin(*sorts, self.conjunction(conditions)), self.formula(conclusion)
        else:  # `(forall (?x) (or (naf p) q))` says what `(forall (?x) (=> p q))` does
            body = self.formula(sentence)
            parts = body.parts if isinstance(body, Or) else (body,)
            condition = conjoin(*sorts, *(part.body for part in parts if isinstance(part, Naf)))
            body = disjoin(*(part for part in parts if not isinstance(part, Naf)))
        return Forall(bound, condition, body) if bound else Naf(conjoin(condition, Naf(body)), group.at)


def implication(group: Group) -> tuple[list[Expression], Expression]:
    """The conditions and the conclusion."""
    if operator(group) == "=>":
        parts = operands(group, 1, None, "(=> CONDITION... CONCLUSION)")
        return parts[:-1], parts[-1]
    parts = operands(group, 1, None, "(<= CONCLUSION CONDITION...)")
    return parts[1:], parts[0]


def _pair(expression: Expression) -> list[Expression]:
    if not (isinstance(expression, Group) and len(expression.items) == 2):
        raise InputError("expected a list of two parts", expression.at)
    return expression.items


def _negated(formula: Formula, at: Position | None) -> Formula:
    """The classical negation, pushed down to the literals. A built-in is always either true or false."""
    match formula:
        case Literal(predicate, args):
            return Literal(predicate.complement, args, at)
        case Test():
            return Naf(formula, at)
        case Naf(Test() as test):
            return test
        case And(parts):
            return disjoin(*(_negated(part, at) for part in parts))
        case Or(parts):
            return conjoin(*(_negated(part, at) for part in parts))
    raise OutsideFragmentError("no rule can conclude the classical negation of this sentence", at, _FAILURE_HINT)
