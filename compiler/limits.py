"""How much input is accepted, and how long and large a run may get."""

from dataclasses import dataclass

MAX_NESTING = 100
MAX_DOCUMENT_BYTES = 256 << 20
MAX_BRANCHES = 4096


@dataclass(frozen=True, slots=True)
class Limits:
    timeout: float = 300.0  # seconds
    max_memory: int = 4 << 30  # bytes
