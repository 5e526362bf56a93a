"""Properties: CTL over conditions, beliefs, intentions and actions."""

from collections.abc import Callable

from courteous.bdi.tree import Claim, Doing, Holds, Modal, Property
from courteous.compiler.errors import InputError
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.source import Source
from courteous.compiler.syntax.clp_conditions import COMPARISONS, ConditionParser
from courteous.compiler.syntax.tree import TRUE, Exists, Formula, Literal, Naf, Var, conjoin, disjoin

_TEMPORAL = frozenset(["AX", "AF", "AG", "EX", "EF", "EG"])
_WORDS = frozenset(["idle", "can_succeed"])
_PATTERNS = frozenset(["do", "intends", "adopts", "event"])
_FOREIGN = frozenset(["!", "~", "&", "|", "=>", "<-", "\u00ac", "\u2227", "\u2228", "\u2192"])


def read_property(text: str) -> Property:
    """A claim that is given apart from a file. It is its own name."""
    parser = PropertyParser(Source(text, "<property>"))
    at = parser.here
    given = parser.property_cases() if parser.peek().lower() == "given" else TRUE
    claim = parser.claim()
    parser.accept(".")
    if parser.peek():
        raise parser.unexpected("`and`, `or`, `implies` or the end")
    return Property(" ".join(text.split()), claim, at, given)


class PropertyParser(ConditionParser):
    _cases: tuple[Var, ...] = ()  # the variables of the present property's `given`

    def plain_literal(self, what: str) -> Literal:
        at, literal = self.here, self.literal()
        if literal.predicate.neg:
            raise InputError(f"{what} cannot be negated", at)
        return literal

    def property_cases(self) -> Formula:
        given = self.formula() if self.accept("given") else TRUE
        self.expect(":", "write `property NAME: CLAIM.` or `fair: CLAIM.`, with any `given CONDITION` before the colon")
        self._cases = tuple(free_variables(given))
        return given

    def claim(self) -> Claim:
        left = self._joined("or", disjoin, lambda: self._joined("and", conjoin, self._unary))
        self._refuse_marks()
        if self.accept("iff"):
            with self.nested():
                right = self.claim()
            return Modal("iff", (left, right))
        if not self.accept("implies"):
            return left
        with self.nested():
            return self._implication(left, self.claim())

    def _implication(self, left: Claim, right: Claim) -> Claim:
        """`at(?X) implies ?X < 4` says that there is no exception, which is one condition."""
        if isinstance(left, Holds) and isinstance(right, Holds) and not (left.believed or right.believed):
            bound, used = free_variables(left.condition), free_variables(right.condition)
            if any(each in bound and each not in self._cases for each in used):
                own = tuple(each for each in used if each not in (*bound, *self._cases))
                unmet = Naf(Exists(own, right.condition) if own else right.condition, right.at)
                return Modal("not", (Holds(conjoin(left.condition, unmet), left.at),))
        return Modal("or", (Modal("not", (left,)), right))

    def _refuse_marks(self) -> None:
        """Other checkers' connectives. `p -> q` would otherwise be taken for the start of a subtraction."""
        ahead = self.index + 1
        if self.tokens[ahead] == "(":
            ahead = self._closers.get(ahead, ahead) + 1
        at = ahead if self.tokens[ahead : ahead + 2] == ["-", ">"] else self.index
        if self.tokens[at] in _FOREIGN or self.tokens[at : at + 2] == ["-", ">"]:
            raise InputError("a property's connectives are words", (self, at), "write `not`, `and`, `or` or `implies`")

    def _joined(self, word: str, join: Callable[..., Formula], operand: Callable[[], Claim]) -> Claim:
        """Conditions on the world become one condition, so that they can share variables."""
        parts = [operand()]
        while self.accept(word):
            parts.append(operand())
        plain = [part for part in parts if isinstance(part, Holds) and not part.believed]
        if len(plain) > 1:
            others = [part for part in parts if not isinstance(part, Holds) or part.believed]
            parts = [Holds(join(*(part.condition for part in plain)), plain[0].at), *others]
        return parts[0] if len(parts) == 1 else Modal(word, tuple(parts))

    def _unary(self) -> Claim:
        at, word = self.here, self.peek().lower()
        self._refuse_marks()
        if word in ("true", "false") and self.peek(1) not in ("(", *COMPARISONS):
            self.take()
            return Holds(TRUE, at) if word == "true" else Modal("not", (Holds(TRUE, at),))
        if self.peek() in ("A", "E", "F", "G", "X") and (self.peek(1) == "(" or self.peek(1).isidentifier()):
            hint = "the operators are AX, AF, AG, EX, EF, EG, `A[p U q]` and `E[p U q]`; quote a predicate's name"
            raise InputError(f"`{self.peek()}` alone is not an operator of CTL", at, hint)
        if word == "not" or word.upper() in _TEMPORAL:
            self.take()
            with self.nested():
                return Modal(word if word == "not" else word.upper(), (self._unary(),))
        if word in ("a", "e") and self.peek(1) == "[":
            return self._until()
        if self.accept("believes"):
            with self.nested():
                inner = self._unary()
            if isinstance(inner, Holds):
                return Holds(inner.condition, inner.at, believed=True)
            return Modal("believes", (inner,))
        if word in _WORDS and self.peek(1) != "(":
            return Doing(self.take().lower(), None, at)
        if word in _PATTERNS and self.peek(1) == "(":
            return self._doing()
        if word != "(" or self._starts_comparison():
            return Holds(self.condition(), at)
        self.take()
        with self.nested():
            inner = self.claim()
        self.expect(")")
        return inner

    def _until(self) -> Claim:
        quantifier = self.take().upper()
        self.take()
        with self.nested():
            before = self.claim()
            self.expect("u", f"write `{quantifier}[CLAIM U CLAIM]`")
            after = self.claim()
        self.expect("]")
        return Modal(f"{quantifier}U", (before, after))

    def _doing(self) -> Claim:
        at, kind = self.here, self.take().lower()
        self.take()
        if kind == "intends" and self.accept_prefix("plan", "achieve"):
            kind = self.peek(-1).lower()
        if self.accept("?"):
            pattern = None
        else:
            pattern = self.literal() if kind == "achieve" else self.plain_literal("an action, event or plan")
        self.expect(")")
        return Doing(kind, pattern, at)
