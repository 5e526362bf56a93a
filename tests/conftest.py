import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from courteous.backends import registry

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

LOGIC_ENGINES = ["python", "clingo", "swi", "xsb"]


def require(installed, reason):
    """Skip visibly where something optional is missing; in CI, fail."""
    if not installed:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(params=LOGIC_ENGINES, scope="session")
def engine(request):
    """Each engine that runs every ruleset."""
    status = registry.backend(request.param).status()
    require(status.installed, f"{request.param} is missing: {status.detail}")
    return request.param


@pytest.fixture
def cli(tmp_path):
    """Runs the command in a new process, in a folder that holds `files`."""

    def run(*arguments, files=None, stdin=""):
        for name, content in (files or {}).items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        command = [sys.executable, "-m", "courteous", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8", timeout=120)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
