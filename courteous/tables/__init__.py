"""Facts that come as tables.

`schema` and `usage` work out what the rules expect of each table. `sources` picks a reader, which gives a `grid` of
raw cells; `cells` turns those into values, and `columnar` does so for what Arrow holds. `loading` does it all.
"""

from courteous.tables.loading import Facts, load_tables, split_facts
from courteous.tables.schema import Schema

__all__ = ["Facts", "Schema", "load_tables", "split_facts"]
