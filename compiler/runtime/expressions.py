"""KIF's quotation and higher-order operators.

An expression is a word, a number, a string, a date, or a list of expressions: `(f a)` is `[f, a]`. A function or a
relation is given by its name, or as a set of lists. What is here reaches the built-ins; `expand_higher_order`
rewrites a ruleset so that its own relations and functions are reached too.
"""

from datetime import date
from typing import Any

from courteous.compiler.runtime.lists import as_items, as_list, is_list, is_set
from courteous.compiler.runtime.table import BUILTINS, KIF_BUILTINS, Builtin, Sort, builtin
from courteous.compiler.runtime.values import LIST, NUMBER_TYPES, ComputationError, String, Value, shallow, show


def is_expression(value: Any) -> bool:
    if isinstance(value, tuple):
        return value[0] == LIST and all(map(is_expression, value[1:]))
    return isinstance(value, (*NUMBER_TYPES, str, String, date))


def builtin_named(name: Any, function: bool) -> Builtin | None:
    """The built-in function, or relation, that a symbol spells in KIF or in `.clp`."""
    found = KIF_BUILTINS.get(name.lower()) or BUILTINS.get(name) if isinstance(name, str) else None
    return found if found and (found.gives is not None) == function else None


def _check_count(found: Builtin, args: tuple[Value, ...]) -> None:
    if not found.accepts(len(args)):
        raise ComputationError(f"{show(found.kif)} does not take {len(args)} arguments")


@builtin("quoted", Sort.ANY, gives=Sort.ANY, kif="quote")
def quoted_expression(expression: Value) -> Value:
    """The expression itself, with no defined name in it replaced. KIF's `'(f a)` is `quoted([f, a])`."""
    return expression


@builtin("nameOf", Sort.ANY, gives=Sort.ANY, kif="name")
def expression_naming(value: Value) -> Value:
    """The expression that denotes the value: `nameOf(f(a))` is `[f, a]`."""
    return (LIST, value[0], *map(expression_naming, value[1:])) if isinstance(value, tuple) else value


@builtin("denotation", Sort.ANY, gives=Sort.ANY, total=False)
def denotation_of(expression: Any) -> Any:
    """The value of an expression: `denotation(['+', 1, 2])` is 3."""
    if not is_list(expression) or len(expression) == 1:
        return expression
    _, function, *parts = expression
    if function == "quote" and len(parts) == 1:
        return parts[0]
    if function == "if" and len(parts) in (2, 3):
        if not (chosen := parts[1:2] if is_true_sentence(parts[0]) else parts[2:]):
            raise ComputationError("no branch of the `if` applies")
        return denotation_of(chosen[0])
    if function in ("cond", "setofall", "the"):
        raise ComputationError(f"`{function}` is evaluated only in an expression that is written out in the rules")
    return function_value(function, *map(denotation_of, parts))


@builtin("isTrue", Sort.ANY, total=False, kif="true")
def is_true_sentence(expression: Any) -> bool:
    """The sentence that the expression spells holds. In it, `not` is failure."""
    if isinstance(expression, str):
        return expression == "true"
    if not as_list(expression):
        raise ComputationError("[] is not a sentence")
    _, relation, *parts = expression
    if relation in ("and", "or"):
        return (all if relation == "and" else any)([is_true_sentence(part) for part in parts])
    if relation in ("not", "naf") and len(parts) == 1:
        return not is_true_sentence(parts[0])
    if relation in ("=>", "<=") and parts:
        conclusion, *conditions = parts if relation == "<=" else parts[::-1]
        return is_true_sentence((LIST, "or", conclusion, (LIST, "not", (LIST, "and", *conditions))))
    if relation in ("exists", "forall", "<=>"):
        raise ComputationError(f"`{relation}` is evaluated only in an expression that is written out in the rules")
    return relation_holds(relation, *map(denotation_of, parts))


@builtin("relationHolds", Sort.ANY, total=False, repeats=True, kif="holds")
def relation_holds(relation: Value, *args: Value) -> bool:
    """The relation holds of the arguments."""
    if found := builtin_named(relation, function=False):
        _check_count(found, args)
        return args[0] in found.implementation(*args[1:]) if found.generates else bool(found.implementation(*args))
    return is_set(relation) and (LIST, *args) in as_items(relation)


@builtin("functionValue", Sort.ANY, gives=Sort.ANY, total=False, repeats=True, kif="value")
def function_value(function: Value, *args: Value) -> Any:
    """The function's value for the arguments. A name that is no function's makes a compound term."""
    if found := builtin_named(function, function=True):
        _check_count(found, args)
        return found.implementation(*args)
    if isinstance(function, str):
        return shallow((function, *args)) if args or function == LIST else function
    if not is_function(function):
        raise ComputationError(f"{show(function)} is not a function")
    for row in as_items(function):
        if row[1:-1] == args:
            return row[-1]
    raise ComputationError("the function has no value for these arguments")


@builtin("applyFunction", Sort.ANY, Sort.COMPOUND, gives=Sort.ANY, total=False, kif="apply")
def apply_function(function: Value, args: Value) -> Any:
    """The function's value for a list of arguments."""
    return function_value(function, *as_list(args))


@builtin("mapFunction", Sort.ANY, Sort.COMPOUND, gives=Sort.COMPOUND, total=False, repeats=True, kif="map")
def map_function(function: Value, *lists: Value) -> Value:
    """The list of the function's values for each item, or for the items at each position of several lists."""
    columns = [as_list(each) for each in lists]
    if len(set(map(len, columns))) > 1:
        raise ComputationError("the lists differ in length")
    return (LIST, *(function_value(function, *row) for row in zip(*columns, strict=True)))


@builtin("isRelation", Sort.ANY, kif="relation")
def is_relation(value: Value) -> bool:
    """It names a relation or a function, or is a set of lists."""
    if is_set(value):
        return all(map(is_list, as_items(value)))
    return bool(builtin_named(value, function=False) or builtin_named(value, function=True))


@builtin("isFunction", Sort.ANY, kif="function")
def is_function(value: Value) -> bool:
    """It names a function, or is a set of non-empty lists in which the last item depends on the others."""
    if not (is_set(value) and is_relation(value)):
        return bool(builtin_named(value, function=True))
    rows = as_items(value)
    return (LIST,) not in rows and len({row[:-1] for row in rows}) == len(rows)
