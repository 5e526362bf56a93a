"""Tables that Spark holds. Their rows reach the driver only if something asks for them."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, Self

from pyspark.sql import functions, types

from courteous.backends.arrow import ArrowTable, to_arrow
from courteous.backends.spark import first_line
from courteous.backends.sql.operands import DECIMALS, MOST_DIGITS
from courteous.compiler.errors import InputError, UnsupportedError
from courteous.compiler.kinds import NOTHING, Kind, bounded, of_sorts
from courteous.compiler.runtime.table import Sort
from courteous.compiler.source import Place
from courteous.compiler.table import Table

_FLOAT_PLACES = 18
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_QUOTED = r"""(?s)^['"](.*)['"]\z"""
_MAY_COMBINE = r"[^\x00-\u02ff]"  # text without these is already in normal form


@contextmanager
def _about(path: str, action: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # pyspark's and py4j's have no common base
        raise InputError(f"spark cannot {action} this: {first_line(error)}", Place(path)) from None


class FrameTable(ArrowTable):
    """`frame` is a DataFrame with the columns c1, c2... Reading `data`, `rows` or `columns` collects it."""

    def __init__(self, frame: Any, sorts: Sequence[Sort], is_distinct: bool = False) -> None:
        self.arity = len(sorts)
        self.frame = frame.toDF(*(f"c{number + 1}" for number in range(self.arity)))
        self.sorts = tuple(sorts)
        self.is_distinct = is_distinct

    @cached_property
    def data(self) -> Any:
        return self.frame.toArrow()

    @cached_property
    def _length(self) -> int:
        return int(self.frame.count())

    def __len__(self) -> int:
        return self._length

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        if Sort.ANY in self.sorts:
            return super().kinds
        if not len(self):
            return (NOTHING,) * self.arity
        kinds = [*map(of_sorts, self.sorts)]
        numbers = [column for column, sort in enumerate(self.sorts) if sort == Sort.NUMBER]
        summaries = [_summary(self.frame[n], getattr(self.frame.schema[n].dataType, "scale", 0)) for n in numbers]
        found = self.frame.agg(*summaries).first() if numbers else ()
        for column, (low, high, places) in zip(numbers, found, strict=True):
            kinds[column] = bounded(DECIMALS if places else Sort.INTEGER, low, high, places)
        return tuple(kinds)

    def distinct(self) -> Table:
        return self if self.is_distinct else FrameTable(self.frame.distinct(), self.sorts, is_distinct=True)


def frame_of(table: Table, spark: Any) -> FrameTable:
    if isinstance(table, FrameTable):
        return table
    held = to_arrow(table)
    return FrameTable(spark.createDataFrame(held.numbered()), held.sorts)


def named_frame(table: Table, names: Sequence[str], spark: Any) -> Any:
    """A DataFrame for the user. In a column that mixes sorts, text loses the quotes of its spelling."""
    held = frame_of(table, spark)
    columns = (
        functions.regexp_replace(held.frame[number], _QUOTED, "$1") if sort == Sort.ANY else held.frame[number]
        for number, sort in enumerate(held.sorts)
    )
    return held.frame.select(*columns).toDF(*names)


def write_frame(frame: Any, path: str) -> None:
    """The executors write a folder of Parquet files there. It must not exist yet."""
    with _about(path, "write"):
        frame.write.parquet(path)


def _summary(number: Any, scale: int) -> Any:
    """The least, the greatest, and the most decimal places that are used."""
    tests = [functions.when(number % functions.lit(Decimal(1).scaleb(-n)) == 0, n) for n in range(scale)]
    places = functions.coalesce(*tests, functions.lit(scale))
    return functions.struct(functions.min(number), functions.max(number), functions.max(places))


class RawFrame:
    """A DataFrame as the user gave it."""

    def __init__(self, frame: Any, place: str) -> None:
        self.names: list[str] = frame.columns
        self.frame = frame.toDF(*map(str, range(len(self.names))))  # the user's names may hold dots, or repeat
        self.place = place

    @classmethod
    def of(cls, source: Any, spark: Any) -> Self:
        if not isinstance(source, str | os.PathLike):
            return cls(source, "<DataFrame>")
        path = os.fspath(source)
        with _about(path, "read"):
            return cls(spark.read.parquet(path), path)

    def table(self, columns: Sequence[int], expected: Sequence[Sort]) -> FrameTable:
        """These columns, checked on the cluster against the sorts that the rules expect: `ANY` where they don't say."""
        readings = [_Reading(self, *pair) for pair in zip(columns, expected, strict=True)]
        tests = [functions.count_if(test) for reading in readings for test in reading.tests.values()]
        with _about(self.place, "read"):
            counts = iter(self.frame.agg(*tests).first())
        values = [reading.checked({fault: next(counts) for fault in reading.tests}) for reading in readings]
        table = FrameTable(self.frame.select(*values), [reading.sort for reading in readings])
        table.names = tuple(self.names[column] for column in columns)
        return table


class _Reading:
    """One column's values, their sort, and a test for each fault that a cell may have."""

    def __init__(self, raw: RawFrame, number: int, expected: Sort) -> None:
        self.name, self.place = raw.names[number], Place(raw.place)
        self.value = cell = raw.frame[number]
        self.tests = {"is empty": cell.isNull()}
        of_type = raw.frame.schema[number].dataType
        self.sort = Sort.NUMBER
        if isinstance(of_type, types.StringType | types.BooleanType) or (
            expected in Sort.TEXT and isinstance(of_type, types.IntegralType)
        ):
            self.sort = Sort.STRING if expected == Sort.STRING else Sort.SYMBOL
            self.value = cell.cast("string")  # which also drops a collation
            self.tests |= {"has a control character": self.value.rlike(_FORBIDDEN), "": self.value.rlike(_MAY_COMBINE)}
        elif isinstance(of_type, types.FloatType | types.DoubleType):  # it means what it prints as
            self.value = cell.cast("string").try_cast(f"decimal({MOST_DIGITS}, {_FLOAT_PLACES})")
            exact = self.value.cast(of_type).eqNullSafe(cell)
            self.tests[f"is not a number of up to {_FLOAT_PLACES} decimal places"] = ~exact
        elif isinstance(of_type, types.DateType | types.TimestampType | types.TimestampNTZType):
            self.sort, self.value = Sort.DATE, cell.cast("date")
            self.tests["has a time of day, and rules know only dates"] = self.value.cast(of_type) != cell
            self.tests["is outside the years 1 to 9999"] = ~functions.year(self.value).between(1, 9999)
        elif not isinstance(of_type, types.IntegralType | types.DecimalType):
            raise UnsupportedError(f"spark cannot read the column {self.name}, a {of_type.simpleString()}", self.place)
        if not self.sort & expected:
            wanted = str(expected.name).lower()
            raise InputError(f"the column {self.name} is a {of_type.simpleString()}, not a {wanted}", self.place)

    def checked(self, counts: dict[str, int]) -> Any:
        for fault, count in counts.items():
            if fault and count:
                raise InputError(f"in {count:,} of its rows, the column {self.name} {fault}", self.place)
        if counts.get(""):
            return functions.udf(partial(unicodedata.normalize, "NFC"), "string", useArrow=False)(self.value)
        return self.value
