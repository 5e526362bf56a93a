"""The languages that a message's content may be in."""

import re
from functools import cache
from importlib import import_module

from courteous.acl.content.language import Language, Names, Question
from courteous.compiler.errors import InputError

__all__ = ["Language", "Names", "Question", "language_of"]

_MODULES = {"kif": "kif", "kqml": "kif", "clp": "clp", "courteous": "clp", "brml": "brml", "xml": "brml"}
_MODULES |= {f"{prefix}sl{level}": "sl" for prefix in ("", "fipa-") for level in ("", "0", "1", "2")}
_LOOKS = re.compile(r"\s*+(?:(?P<sl>\(\s*\()|(?P<kif>[(;])|(?P<brml><\?xml|<(?s:.*)(?:/>|</\w+>)\s*\Z)|(?P<clp>))")


def language_of(name: str, content: str) -> Language:
    """The language that a message names; or, if it names none, the one that its content looks like."""
    if not name:
        return _language(found.lastgroup if (found := _LOOKS.match(content)) else "kif")
    if name.lower() not in _MODULES:
        raise InputError(f"the language {name[:40]} is not known", hint="the languages are kif, clp, brml and fipa-sl")
    return _language(_MODULES[name.lower()])


@cache
def _language(module: str) -> Language:
    language: Language = import_module(f"{__name__}.{module}").LANGUAGE
    return language
