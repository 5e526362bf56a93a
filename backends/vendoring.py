"""Copies the definitions that an emitted Python program needs into it, so that it runs without this package."""

import ast
import inspect
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, NamedTuple

from courteous.compiler import runtime
from courteous.compiler.analysis.graphs import components, reachable
from courteous.compiler.runtime.table import FUNCTION_NAMES


@cache
def runtime_modules() -> tuple[ModuleType, ...]:
    return tuple(import_module(f"{runtime.__name__}.{module.name}") for module in iter_modules(runtime.__path__))


@cache
def runtime_namespace() -> dict[str, Any]:
    """What generated code sees when it runs here, where it needs no copies."""
    return {name: thing for module in runtime_modules() for name, thing in vars(module).items() if name[:2] != "__"}


def _mentions(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


class _Definition(NamedTuple):
    name: str
    node: ast.stmt
    text: str
    decorators: str = ""  # they register built-ins


def _definitions(module: ModuleType) -> Iterable[_Definition]:
    source = inspect.getsource(module)
    lines = source.splitlines()
    for node in ast.parse(source).body:
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = getattr(node, "module", None)
            for alias in () if (origin or "").startswith("courteous") else node.names:
                yield _Definition(alias.name, node, f"from {origin} " if origin else "")
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            decorators = "".join(f"@{ast.unparse(each)}\n" for each in node.decorator_list)
            node.decorator_list = []
            yield _Definition(node.name, node, text + "\n", decorators)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            yield _Definition(ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target), node, text)


def _in_import_order(modules: Iterable[ModuleType]) -> list[ModuleType]:
    by_name = {module.__name__: module for module in modules}
    graph = {
        name: [other for other in by_name if f"from {other} import" in inspect.getsource(module)]
        for name, module in by_name.items()
    }
    return [by_name[name] for component in components(graph) for name in component]


def support_for(code: str, *modules: ModuleType) -> str:
    """The imports and definitions, from the runtime and these modules, that the code uses."""
    found = [each for module in _in_import_order((*runtime_modules(), *modules)) for each in _definitions(module)]
    graph = {each.name: _mentions(each.node) for each in found}
    # Code that looks built-ins up by name needs them all, registered.
    graph["BUILTINS"] = graph["KIF_BUILTINS"] = {"builtin", *(each.name for each in found if each.decorators)}
    needed = reachable(graph, _mentions(ast.parse(code)))
    imports: dict[str, set[str]] = {}  # by the module that they come from, if any
    rest = []
    for name, node, text, decorators in found:
        if name in needed and isinstance(node, ast.Import | ast.ImportFrom):
            imports.setdefault(text, set()).add(name)
        elif name in needed:
            text = f"{name} = set({sorted(FUNCTION_NAMES)})" if name == "FUNCTION_NAMES" else text  # decorators fill it
            rest.append("\n" * text.endswith("\n") + decorators * ("builtin" in needed) + text)
    lines = (f"{start}import {', '.join(sorted(names))}" for start, names in sorted(imports.items()))
    return "\n".join([*lines, "", *rest])
