import subprocess
import sys
from pathlib import Path

from courteous.compiler.runtime.table import BUILTINS

ROOT = Path(__file__).parents[3]


def test_the_reference_page_is_current_and_complete():
    page = subprocess.check_output([sys.executable, ROOT / "scripts/builtins_page.py"], encoding="utf-8")
    assert page == (ROOT / "docs/builtins.md").read_text("utf-8"), "python scripts/builtins_page.py > docs/builtins.md"
    for builtin in BUILTINS.values():
        assert builtin.implementation.__doc__
        assert f"| `{builtin.kif}` |" in page
