"""The greatest few of a stream."""

from typing import Any, Generic, TypeVar

Item = TypeVar("Item", bound=tuple[Any, ...])


class Top(Generic[Item]):
    def __init__(self, most: int) -> None:
        self._most = most
        self._items: list[Item] = []
        self._least: Item | None = None

    def add(self, item: Item) -> None:
        if self._least is None or item > self._least:
            self._items.append(item)
            if len(self._items) >= 2 * self._most:
                self._items = self.items()
                self._least = self._items[-1]

    def items(self) -> list[Item]:
        """The greatest first."""
        return sorted(self._items, reverse=True)[: self._most]
