"""A mapping of bounded size."""

from collections import OrderedDict
from typing import TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


class Recent(OrderedDict[Key, Item]):
    """It forgets what was stored or found longest ago."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def find(self, key: Key) -> Item | None:
        found = self.get(key)
        if found is not None:
            self.move_to_end(key)
        return found

    def keep(self, key: Key, item: Item) -> Item:
        self[key] = item
        if len(self) > self.size:
            self.popitem(last=False)
        return item
