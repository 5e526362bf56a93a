"""One layout for `.clp` files. Only white space and the case of keywords change."""

from courteous.compiler.errors import UnsupportedError
from courteous.compiler.source import Place, Source
from courteous.compiler.syntax.clp_reader import read_clp
from courteous.formatting.layout import lay_out, trailing
from courteous.formatting.words import Comment, Marker

__all__ = ["format_clp"]


def format_clp(text: str, name: str = "<text>") -> str:
    """It raises `InputError` if the text does not parse. A text whose first line ends in CRLF keeps that ending."""
    source = Source(text, name)
    marker = Marker(source)
    ruleset = marker.ruleset()
    pieces: list[str] = []
    for start, end, statement in marker.spans:
        words = marker.words(start, end, statement)
        _add_comments(pieces, words[0].comments)
        pieces.append(_line_ends(words[0].breaks) + lay_out(words))
    _add_comments(pieces, marker.gap(marker.index)[0])
    formatted = "".join(pieces).lstrip() + "\n" * bool(pieces)
    if formatted != source.text and read_clp(Source(formatted, name)) != ruleset:
        raise UnsupportedError("laying this file out would change its meaning, so it is left as it is", Place(name))
    return formatted.replace("\n", "\r\n") if text.partition("\n")[0].endswith("\r") and "\n" in text else formatted


def _line_ends(written: int) -> str:
    return "\n\n" if written > 1 else "\n"


def _add_comments(pieces: list[str], comments: list[Comment]) -> None:
    pieces += [_line_ends(each.breaks) + each.text if each.breaks else trailing(each) for each in comments]
