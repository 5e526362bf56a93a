import os
import shutil
from difflib import unified_diff
from pathlib import Path
from tempfile import NamedTemporaryFile

import click

from courteous.cli._input import read_text
from courteous.cli._output import report, write
from courteous.compiler.errors import CourteousError, InputError
from courteous.compiler.source import Place
from courteous.compiler.syntax.formats import EXTENSIONS


def _replace(path: Path, text: str) -> None:
    """All at once, so that a full disk or an interrupt leaves the old content."""
    target = path.resolve()
    try:
        os.close(os.open(target, os.O_WRONLY))  # renaming would get past a read-only file
        with NamedTemporaryFile(dir=target.parent, prefix=".fmt", delete=False) as draft:
            try:
                draft.write(text.encode())
                draft.close()
                shutil.copymode(target, draft.name)
                Path(draft.name).replace(target)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write this file: {error.strerror}", Place(str(path))) from None


def _format(path: Path, check: bool, diff: bool) -> bool:
    """Whether the file was not yet laid out."""
    from courteous.formatting import format_clp

    piped = str(path) == "-"
    if EXTENSIONS.get(path.suffix.lower(), "clp") != "clp":
        raise InputError("only .clp files have a layout", Place(str(path)), "`courteous convert --to clp` makes one")
    text, name = read_text(path)
    formatted = format_clp(text, name)
    if diff:
        lines = unified_diff(text.splitlines(), formatted.splitlines(), name, name, lineterm="")
        write("".join(f"{line}\n" for line in lines))
    elif piped and not check:
        write(formatted)
    elif formatted != text:
        if not check:
            _replace(path, formatted)
        report(f"{'would reformat' if check else 'reformatted'} {name}")
    return formatted != text


@click.command("fmt")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and print the changes.")
def command(paths: tuple[Path, ...], check: bool, diff: bool) -> None:
    """Lay .clp files out in place. A path is a file, a folder, or - for standard input."""
    from courteous.folders import files_in

    status = 0
    for path in files_in(paths, ".clp"):
        try:
            changed = _format(path, check, diff)
            status = max(status, int(changed and (check or diff)))
        except CourteousError as error:
            report(error)
            status = max(status, error.exit_status)
    click.get_current_context().exit(status)
