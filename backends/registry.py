"""Finds back ends by name. They are the entry points of the group `courteous.backends`."""

from importlib import import_module

from courteous.backends.protocol import Backend
from courteous.compiler.errors import EngineError, InputError, did_you_mean

GROUP = "courteous.backends"
# Ours are entry points too, but reading every package's metadata takes longer than a small run.
_OURS = ("clingo", "swi", "xsb", "python", "duckdb", "spark")


def names() -> list[str]:
    from importlib.metadata import entry_points

    return list(dict.fromkeys([*_OURS, *sorted(entry_points(group=GROUP).names)]))


def backend(name: str | Backend) -> Backend:
    if not isinstance(name, str):
        return name
    if name in _OURS:
        return import_module(f"{GROUP}.{name}").BACKEND  # type: ignore[no-any-return]
    from importlib.metadata import entry_points

    for entry in entry_points(group=GROUP, name=name):
        try:
            return entry.load()  # type: ignore[no-any-return]
        except Exception as error:
            raise EngineError(f"the back end {name} does not load: {error}") from error
    raise InputError(f"there is no engine {name}", hint=did_you_mean(name, names()) or f"try {', '.join(names())}")


def installed() -> list[Backend]:
    """Those that `compare` runs when none is named."""
    return [found for found in map(backend, names()) if not found.on_request and found.status().installed]
