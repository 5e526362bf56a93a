"""Lists and sets."""

from itertools import chain
from typing import Any

from courteous.compiler.runtime.numbers import as_count, as_integer
from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.values import (
    LIST,
    MAX_TERM_DEPTH,
    MAX_VALUE_LENGTH,
    SET,
    ComputationError,
    Row,
    Value,
    ValueTooLargeError,
    shallow,
    show,
    value_order,
)


def as_items(value: Value) -> Row:
    if not (isinstance(value, tuple) and value[0] in (LIST, SET)):
        raise ComputationError(f"{show(value)} is not a list or a set")
    return value[1:]


@builtin("setof", Sort.ANY, gives=Sort.COMPOUND, least=0, repeats=True)
def set_of(*values: Value) -> Value:
    """`{a, b}`. The set of these values."""
    return (SET, *sorted(set(values), key=value_order))


@builtin("member", Sort.ANY, Sort.COMPOUND, total=False, generates=True)
def members(collection: Value) -> Row:
    """The value is in the list or set. It also binds the value, to each in turn."""
    return as_items(collection)


@builtin("itemOf", Sort.ANY, Sort.COMPOUND, total=False, generates=True, kif="item")
def as_list(value: Value) -> Row:
    """The value is in the list. It also binds the value, to each in turn."""
    if not (isinstance(value, tuple) and value[0] == LIST):
        raise ComputationError(f"{show(value)} is not a list")
    return value[1:]


def check_length(length: int) -> None:
    if length > MAX_VALUE_LENGTH:
        raise ValueTooLargeError(f"a list or text is longer than {MAX_VALUE_LENGTH:,}")


def _filled_list(value: Value) -> Row:
    if not (items := as_list(value)):
        raise ComputationError("the list is empty")
    return items


def _list_size(value: Value) -> int:
    return len(value) - 1 if isinstance(value, tuple) and value[0] == LIST else -1


@builtin("isList", Sort.ANY, kif="list")
def is_list(value: Value) -> bool:
    """It is a list."""
    return _list_size(value) >= 0


@builtin("isEmptyList", Sort.ANY, kif="null")
def is_empty_list(value: Value) -> bool:
    """It is `[]`."""
    return _list_size(value) == 0


@builtin("hasOneItem", Sort.ANY, kif="single")
def has_one_item(value: Value) -> bool:
    """It is a list of one item."""
    return _list_size(value) == 1


@builtin("hasTwoItems", Sort.ANY, kif="double")
def has_two_items(value: Value) -> bool:
    """It is a list of two items."""
    return _list_size(value) == 2


@builtin("hasThreeItems", Sort.ANY, kif="triple")
def has_three_items(value: Value) -> bool:
    """It is a list of three items."""
    return _list_size(value) == 3


@builtin("length", Sort.COMPOUND, gives=Sort.INTEGER, total=False)
def item_count(collection: Value) -> int:
    """How many items a list or a set has."""
    return len(as_items(collection))


@builtin("firstItem", Sort.COMPOUND, gives=Sort.ANY, total=False, kif="first")
def first_item(items: Value) -> Any:
    """The first item."""
    return _filled_list(items)[0]


@builtin("lastItem", Sort.COMPOUND, gives=Sort.ANY, total=False, kif="last")
def last_item(items: Value) -> Any:
    """The last item."""
    return _filled_list(items)[-1]


@builtin("butFirst", Sort.COMPOUND, gives=Sort.COMPOUND, total=False, kif="rest")
def but_first(items: Value) -> Value:
    """The list without its first item, if it has one."""
    return (LIST, *as_list(items)[1:])


@builtin("butLast", Sort.COMPOUND, gives=Sort.COMPOUND, total=False, kif="butlast")
def but_last(items: Value) -> Value:
    """The list without its last item, if it has one."""
    return (LIST, *as_list(items)[:-1])


@builtin("nth", Sort.COMPOUND, Sort.INTEGER, gives=Sort.ANY, total=False)
def nth_item(items: Value, position: Value) -> Any:
    """The item at that position, counted from 1."""
    listed, number = as_list(items), as_integer(position)
    if not 1 <= number <= len(listed):
        raise ComputationError(f"the list has no item {number}")
    return listed[number - 1]


@builtin("nthRest", Sort.COMPOUND, Sort.INTEGER, gives=Sort.COMPOUND, total=False, kif="nthrest")
def nth_rest(items: Value, count: Value) -> Value:
    """The list without that many of its first items."""
    return (LIST, *as_list(items)[as_count(count) :])


@builtin("prepend", Sort.ANY, Sort.COMPOUND, gives=Sort.COMPOUND, total=False, kif="cons")
def prepend_item(item: Value, items: Value) -> Value:
    """The list with the item put in front."""
    return append_lists((LIST, shallow(item, MAX_TERM_DEPTH - 1)), items)


@builtin("adjoin", Sort.ANY, Sort.COMPOUND, gives=Sort.COMPOUND, total=False)
def adjoin_item(item: Value, items: Value) -> Value:
    """The list with the item put in front, unless it is there already."""
    return items if item in as_list(items) else prepend_item(item, items)


@builtin("appendLists", Sort.COMPOUND, gives=Sort.COMPOUND, total=False, least=0, repeats=True, kif="append")
def append_lists(*lists: Value) -> Value:
    """The items of each list in turn."""
    check_length(sum(map(_list_size, lists)))
    return (LIST, *chain.from_iterable(map(as_list, lists)))


@builtin("reverseList", Sort.COMPOUND, gives=Sort.COMPOUND, total=False, kif="reverse")
def reverse_list(items: Value) -> Value:
    """The items in the opposite order."""
    return (LIST, *as_list(items)[::-1])


@builtin("withoutItem", Sort.ANY, Sort.COMPOUND, gives=Sort.COMPOUND, total=False, kif="remove")
def without_item(item: Value, items: Value) -> Value:
    """The list without any occurrence of the item."""
    return (LIST, *(each for each in as_list(items) if each != item))


def _replaced(new: Value, old: Value, value: Any) -> Value:
    if value == old:
        return new
    return (LIST, *[_replaced(new, old, item) for item in value[1:]]) if is_list(value) else value


@builtin("subst", Sort.ANY, Sort.ANY, Sort.ANY, gives=Sort.ANY)
def substitute_item(new: Value, old: Value, value: Value) -> Any:
    """The value with `new` in place of `old`, in lists at any depth."""
    return shallow(_replaced(new, old, value))


@builtin("isSet", Sort.ANY, kif="set")
def is_set(value: Value) -> bool:
    """It is a set."""
    return isinstance(value, tuple) and value[0] == SET


@builtin("isEmptySet", Sort.ANY, kif="empty")
def is_empty_set(value: Value) -> bool:
    """It is `{}`."""
    return value == (SET,)


@builtin("subsetOf", Sort.COMPOUND, Sort.COMPOUND, total=False, kif="subset")
def is_subset(part: Value, whole: Value) -> bool:
    """Every member of the first set or list is in the second."""
    return set(as_items(part)).issubset(as_items(whole))


@builtin("areDisjoint", Sort.COMPOUND, Sort.COMPOUND, total=False, kif="disjoint")
def are_disjoint(one: Value, other: Value) -> bool:
    """The two sets or lists share no member."""
    return set(as_items(one)).isdisjoint(as_items(other))


@builtin("setUnion", Sort.COMPOUND, gives=Sort.COMPOUND, total=False, least=0, repeats=True, kif="union")
def set_union(*sets: Value) -> Value:
    """The set of what is in any of these sets or lists."""
    found = set(chain.from_iterable(map(as_items, sets)))
    check_length(len(found))
    return set_of(*found)


@builtin("setIntersection", Sort.COMPOUND, gives=Sort.COMPOUND, total=False, repeats=True, kif="intersection")
def set_intersection(first: Value, *others: Value) -> Value:
    """The set of what is in all of these sets or lists."""
    return set_of(*set(as_items(first)).intersection(*map(as_items, others)))


@builtin("setDifference", Sort.COMPOUND, gives=Sort.COMPOUND, total=False, repeats=True, kif="difference")
def set_difference(first: Value, *others: Value) -> Value:
    """The set of what is in the first set or list, and in none of the others."""
    return set_of(*set(as_items(first)).difference(*map(as_items, others)))
