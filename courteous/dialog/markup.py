"""The namespaces that dialogs use, and the parts of lxml that its type stubs leave out."""

from collections.abc import Callable
from typing import Any, Protocol

from lxml import etree
from lxml.builder import ElementMaker  # type: ignore[import-not-found]

from courteous.compiler.syntax.xml import Element

XS = "http://www.w3.org/2001/XMLSchema"
DATATYPES = "urn:schemas-microsoft-com:datatypes"
HINTS = "urn:courteous:dialog"  # of the attributes `secret`, `origin` and `open` on an xs:element
COMMENTS: tuple[Any, ...] = (etree.Comment, etree.ProcessingInstruction)


class _Maker(Protocol):
    """`E.move(...)` and `E("move", ...)` take children, text, and attributes as keywords or in a dict."""

    def __call__(self, tag: str, /, *parts: Any, **attributes: str) -> Element: ...

    def __getattr__(self, tag: str) -> Callable[..., Element]: ...


E: _Maker = ElementMaker()
xs: _Maker = ElementMaker(namespace=XS, nsmap={"xs": XS, "dialog": HINTS})


def line_of(node: Any) -> int:
    """0 for an element that was built, and not read."""
    return node.sourceline or 0


def errors_of(source: Any) -> list[Any]:
    """The log of a validator, or of the exception that a wrong schema raises."""
    return list(source.error_log)
