"""The DTDs that written BRML is held to."""

from importlib.resources import files
from io import StringIO

from lxml import etree

SHIPPED_DTD = etree.DTD(str(files("courteous.compiler.syntax") / "brml.dtd"))

# The content models and attributes that the 1999 draft allows.
_ARGUMENTS = "(function | variable | string)*"
_PART = "(fcliteral | and | or)"
_DRAFT = {
    "clp": ("(erule*, mutex*)", ""),
    "erule": ("(head, body?)", "rulelabel"),
    "mutex": ("(cliteral, cliteral)", ""),
    "head": ("(cliteral | and)", ""),
    "body": (_PART, ""),
    "cliteral": (_ARGUMENTS, "predicate cneg"),
    "fcliteral": (_ARGUMENTS, "predicate cneg fneg"),
    "and": (f"((cliteral | {_PART}), (cliteral | {_PART})+)", ""),
    "or": (f"({_PART}, {_PART}+)", ""),
    "function": (_ARGUMENTS, "name"),
    "variable": ("EMPTY", "name"),
    "string": ("EMPTY", "value"),
}
DRAFT_DTD = etree.DTD(
    StringIO(
        "".join(
            f"<!ELEMENT {name} {model}>" + "".join(f"<!ATTLIST {name} {a} CDATA #IMPLIED>" for a in attributes.split())
            for name, (model, attributes) in _DRAFT.items()
        )
    )
)
