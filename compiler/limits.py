"""How much input is accepted, and how long and large a run may get."""

from dataclasses import dataclass

MAX_NESTING = 100
MAX_DOCUMENT_BYTES = 256 << 20
MAX_TOKENS = 20_000_000  # in one text; this, more than its bytes, decides how much memory its tree takes
MAX_TAGS = 10_000_000  # likewise, in XML
MAX_BRANCHES = 4096


@dataclass(frozen=True, slots=True)
class Limits:
    timeout: float = 300.0  # seconds
    max_memory: int = 4 << 30  # bytes
