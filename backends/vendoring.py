"""Copies the definitions that an emitted Python program needs into it, so that it runs without this package."""

import ast
import inspect
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from courteous.compiler import runtime
from courteous.compiler.analysis.graphs import reachable


@cache
def runtime_modules() -> tuple[ModuleType, ...]:
    names = ["values", *(module.name for module in iter_modules(runtime.__path__))]
    return tuple(import_module(f"{runtime.__name__}.{name}") for name in dict.fromkeys(names))


@cache
def runtime_namespace() -> dict[str, Any]:
    """What generated code sees when it runs here, where it needs no copies."""
    return {name: thing for module in runtime_modules() for name, thing in vars(module).items() if name[:2] != "__"}


def _mentions(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _definitions(module: ModuleType) -> Iterable[tuple[str, ast.stmt, str]]:
    source = inspect.getsource(module)
    lines = source.splitlines()
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = getattr(node, "module", None)
            for alias in () if (origin or "").startswith("courteous") else node.names:
                yield alias.name, node, f"from {origin} " * bool(origin) + f"import {alias.name}"
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.decorator_list = []  # they only register built-ins
            yield node.name, node, "\n" + "\n".join(lines[node.lineno - 1 : node.end_lineno]) + "\n"
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            yield ast.unparse(target), node, "\n".join(lines[node.lineno - 1 : node.end_lineno])


def support_for(code: str, *modules: ModuleType) -> str:
    """The imports and definitions, from the runtime and these modules, that the code uses."""
    found = {
        name: (node, text) for module in (*runtime_modules(), *modules) for name, node, text in _definitions(module)
    }
    needed = reachable({name: _mentions(node) for name, (node, _) in found.items()}, _mentions(ast.parse(code)))
    kept = [(node, text) for name, (node, text) in found.items() if name in needed]
    imports = sorted(text for node, text in kept if isinstance(node, ast.Import | ast.ImportFrom))
    # Constants may call what is defined in a later module, and a default argument may use an earlier constant.
    late = [text for node, text in kept if isinstance(node, ast.AnnAssign)]
    rest = [text for node, text in kept if not isinstance(node, ast.Import | ast.ImportFrom | ast.AnnAssign)]
    return "\n".join([*imports, "", *rest, *late])
