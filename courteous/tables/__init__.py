"""Facts that come as tables."""

from courteous.tables.schema import Schema
from courteous.tables.sources import Facts, load_tables, split_facts

__all__ = ["Facts", "Schema", "load_tables", "split_facts"]
