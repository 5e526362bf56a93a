"""What the rules expect of one table."""

from dataclasses import dataclass
from typing import NamedTuple

from courteous.compiler.kinds import DECLARED, Kind, of_sorts
from courteous.compiler.runtime.table import Sort
from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import Predicate

BLANK = "blank"  # the symbol that an empty cell stands for, where one is allowed


@dataclass(frozen=True, slots=True)
class Field:
    """One column."""

    name: str
    type: str = ""  # as declared
    expects: Sort = Sort.ANY  # NUMBER, DATE or TEXT, if its type or the rules' use of it say so
    text: Sort = Sort.SYMBOL  # what its text becomes; TEXT if the rules write both symbols and strings
    tested: bool = False  # some condition looks at its values
    ordered: bool = False  # the rules compare it with `<`
    computed: bool = False  # the rules take it for a number or a date, so that text in it would stop the run
    constants: frozenset[str] = frozenset()  # the texts that the rules match it with
    codes: frozenset[int] = frozenset()  # and the whole numbers, which may have been meant as text
    group: object = None  # the same for columns that the rules join
    clash: tuple[tuple[str, Position | None], ...] = ()  # where the rules write a symbol, and a string

    @property
    def optional(self) -> bool:
        """Whether it may hold `BLANK`: the rules ask for that, or else nothing depends on it."""
        return self.type in ("", "symbol") and (BLANK in self.constants or not self.tested)

    @property
    def takes_numbers(self) -> bool:
        """Whether a number stays one."""
        return self.expects != Sort.TEXT and self.type != "date"

    @property
    def kind(self) -> Kind:
        """What every one of its values is held to."""
        if self.type or self.text != Sort.STRING or self.optional:
            return DECLARED[self.type]
        return of_sorts(Sort.ANY & ~Sort.SYMBOL)

    @property
    def wanted(self) -> Sort:
        """The one sort that it should have, or ANY."""
        return self.text if self.expects == Sort.TEXT or self.text == Sort.STRING else self.expects


class Shape(NamedTuple):
    predicate: Predicate
    fields: tuple[Field, ...]
    declared: bool  # so its columns bind by name
    counted: bool  # so it may not repeat a row
    at: Position | None  # of its declaration, or else of a use

    @property
    def name(self) -> str:
        return table_name(self.predicate)


def table_name(predicate: Predicate) -> str:
    return "neg " * predicate.neg + predicate.name


def fold(name: str) -> str:
    """A column's name, as it is matched: `Order ID` is `order_id` and `orderId`."""
    return "".join(filter(str.isalnum, name.casefold())) or name.strip()
