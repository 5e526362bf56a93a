"""What must hold of any input to a reader: it gives a result, or an error that says where."""

from pathlib import Path

import courteous
from courteous.compiler.errors import CourteousError
from courteous.compiler.syntax.formats import EXTENSIONS, WRITABLE, read_rules, write_rules

_SEEDS = Path(__file__).parent / "seeds"


def seeds(format: str) -> list[bytes]:
    """Small rulesets to start from: each seed file's paragraphs, written in this format."""
    found = []
    for path in sorted(_SEEDS.iterdir()):
        own = EXTENSIONS[path.suffix]
        for text in path.read_text("utf-8").split("\n\n"):
            if own == format or format in WRITABLE:
                found.append((text if own == format else write_rules(read_rules(text, own), format)).encode())
    return found


def exercise(data: bytes, format: str) -> bool:
    """Read, convert, check and run. The result is whether the input could be read."""
    try:
        rules = courteous.parse(data, format, "input")
    except CourteousError as error:
        assert all(found.place and found.place.file == "input" for found in error.diagnostics), error
        assert str(error)
        return False
    for target in WRITABLE:
        try:
            courteous.parse(rules.convert(target), target)
        except courteous.LimitError:  # one format may nest a little deeper than another
            continue
    try:
        report = rules.check()
        assert all(map(str, report.findings))
        if not report.errors:
            str(rules.run(engine="python", all=True, timeout=1, report=str))
    except CourteousError as error:
        assert str(error)
    return True
