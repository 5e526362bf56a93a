"""Runs every command that the docs show.

A page runs from top to bottom in a folder that holds the samples. A block with `title="FILE"` is written to that file.
In a `console` block, what follows a `$` line is its output, where `...` matches anything. A `pycon` block is a doctest.
"""

import contextlib
import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import require

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)(?: title=\"([^\"]+)\")?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_session(session, folder):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, expected in COMMAND.findall(session):
        if re.search(r"\b(swi|swipl|xsb|compare|engines)\b", command):
            require(shutil.which("swipl"), "SWI-Prolog is missing")
        if re.search(r"\bsvg\b", command):
            require(shutil.which("dot"), "Graphviz is missing")
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(console|pycon)", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    names = {}
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(text, "utf-8")
        elif language == "console":
            run_session(text, tmp_path)
        elif language == "pycon":
            examples = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            with contextlib.chdir(tmp_path):
                assert not doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed
            names = examples.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
