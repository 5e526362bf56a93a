"""Names for predicates and variables in emitted programs: the user's, where that is safe, and never the same twice."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from pathlib import PurePath
from typing import Generic, TypeVar

from courteous.compiler.program import Clause, written_name
from courteous.compiler.source import place_of
from courteous.compiler.syntax.tree import Predicate, Statement, Var

Thing = TypeVar("Thing", bound=Hashable)
_ARITY = re.compile(r"/\d+")
_UNSAFE = re.compile(r"[^A-Za-z0-9_]+")


class Names(dict[Thing, str], Generic[Thing]):
    """Names each thing when it is first looked up. Names differ even when case is ignored."""

    def __init__(self, suggest: Callable[[Thing], str], reserved: Iterable[str] = ()) -> None:
        super().__init__()
        self.suggest = suggest
        self.taken = dict.fromkeys(map(str.lower, reserved), 1)

    def __missing__(self, thing: Thing) -> str:
        name = stem = self.suggest(thing)
        while name.lower() in self.taken:
            self.taken[stem.lower()] += 1
            name = f"{stem}_{self.taken[stem.lower()]}"
        self.taken[name.lower()] = 1
        self[thing] = name
        return name


def _ascii(text: str) -> str:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _UNSAFE.sub("_", text).strip("_")[:60]


def predicate_name(predicate: Predicate) -> str:
    """It starts with a small letter."""
    role = _ARITY.sub("", predicate.role)
    name = "_".join(filter(None, ("neg" * predicate.neg, _ascii(predicate.name), role)))
    return name if name[:1].islower() else f"p_{name}"


def variable_name(variable: Var) -> str:
    """It starts with a capital."""
    name = _ascii(written_name(variable))
    return name[0].upper() + name[1:] if name[:1].isalpha() else f"V{name}"


def predicate_names(
    predicates: Iterable[Predicate], reserved: Iterable[str] = (), prefix: str = ""
) -> Names[Predicate]:
    """The user's predicates get the first choice."""
    names = Names[Predicate](lambda predicate: prefix + predicate_name(predicate), reserved)
    for predicate in sorted(predicates, key=lambda each: (bool(each.role), each.neg, each)):
        names[predicate]
    return names


def possible_copy(predicate: Predicate) -> Predicate:
    """The relation of a three-valued predicate's rows that are true or undefined."""
    return predicate._replace(role=f"{predicate.role}_possible".lstrip("_"))


def source_of(origin: Statement | None) -> str:
    """The file's name and the line."""
    place = place_of(origin.at) if origin else None
    return f"{PurePath(place.file).name}:{place.line}" if place else ""


def citation(clause: Clause) -> str:
    """Where the clause came from, in characters that end no comment in any language."""
    label = getattr(clause.origin, "label", "")
    text = source_of(clause.origin) + (
        f" <{label}>" if isinstance(label, str) and label not in ("", "emptyLabel") else ""
    )
    return comment_text(text)


def comment_text(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_ .,:<>()/+-]", "?", text)
