"""Grounds and solves a program, doing in Python what clingo cannot do exactly.

It runs in a worker process, and is copied into the emitted programs that need it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import clingo

from courteous.backends.clingo.values import from_asp, to_asp
from courteous.compiler.runtime.aggregates import AGGREGATES, reduce_groups

# The relation to read and its arity, the key's columns, the value's column, the aggregate, the relation to fill.
Reduction = tuple[str, int, Sequence[int], int, str, str]
Stage = tuple[Sequence[Reduction], str]  # what to work out first, and the rules to ground then


def _as_terms(symbols: Iterable[clingo.Symbol]) -> str:
    """One call to print them all costs a tenth of one call for each."""
    return str(clingo.Function("", list(symbols)))[1:-1]


def _context(functions: Mapping[str, Callable[..., Iterable[Any]]]) -> SimpleNamespace:
    """The functions, over clingo's symbols. Converting costs more than computing, so conversions are remembered."""
    read = lru_cache(1 << 18)(lambda symbol: from_asp(str(symbol))[0])
    write = lru_cache(1 << 18)(lambda value: clingo.parse_term(to_asp(value)))

    def external(function: Callable[..., Iterable[Any]]) -> Callable[..., list[clingo.Symbol]]:
        return lambda *symbols: [*map(write, function(*map(read, symbols)))]

    return SimpleNamespace(**{name: external(function) for name, function in functions.items()})


def _reduced_facts(control: clingo.Control, reduction: Reduction) -> str:
    source, arity, key, column, aggregate, target = reduction
    atoms = [(atom.symbol, atom.is_fact) for atom in control.symbolic_atoms.by_signature(source, arity)]
    true = [symbol for symbol, is_fact in atoms if is_fact]
    if len(true) < len(atoms):
        control.solve(on_model=lambda model: true.extend(s for s, fact in atoms if not fact and model.contains(s)))
    pairs = ((tuple(atom[each + 1] for each in key), atom[column + 1]) for atom in from_asp(_as_terms(true)))
    return "".join(f"{to_asp((target, *row))}.\n" for row in reduce_groups(AGGREGATES[aggregate], pairs))


def solve_stages(stages: Sequence[Stage], functions: Mapping[str, Callable[..., Iterable[Any]]], doubled: bool) -> str:
    """The shown atoms of the model, with commas between them."""
    control = clingo.Control(["--warn=none", *["--heuristic=Domain"] * doubled])
    context = _context(functions)
    for number, (reductions, rules) in enumerate(stages):
        facts = "".join(_reduced_facts(control, reduction) for reduction in reductions)
        control.add(f"stage{number}", [], facts + rules)
        control.ground([(f"stage{number}", [])], context)
    shown: list[str] = []
    control.solve(on_model=lambda model: shown.append(_as_terms(model.symbols(shown=True))))
    return shown[0]
