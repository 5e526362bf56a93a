import pytest

import courteous
from courteous.tables import loading


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """Read each file as a small one is read, and as a large one is."""
    monkeypatch.setattr(loading, "ARROW_BYTES", 0 if request.param == "large" else 1 << 30)


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The facts, as `run --all` prints them, that one table gives under these rules."""
    monkeypatch.chdir(tmp_path)

    def run(rules, content, file="t.csv", **options):
        if isinstance(content, str | bytes):
            (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
            content = file
        return str(courteous.parse(rules).run({"t": content}, show=["t"], engine="python", **options)).splitlines()

    return run
