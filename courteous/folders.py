"""Finding files in the folders that a user names."""

import os
from collections.abc import Iterable
from pathlib import Path


def files_in(paths: Iterable[Path], suffix: str) -> list[Path]:
    """Each path; but for a folder, its files with this suffix at any depth, apart from hidden ones."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            found += [Path(folder, name) for name in sorted(names) if name.lower().endswith(suffix) and name[0] != "."]
    return list(dict.fromkeys(found))
