"""The greatest few of a stream."""

from heapq import heappush, heapreplace
from typing import Any, Generic, TypeVar

Item = TypeVar("Item", bound=tuple[Any, ...])


class Top(Generic[Item]):
    def __init__(self, most: int) -> None:
        self._most = most
        self._heap: list[Item] = []

    def add(self, item: Item) -> None:
        if len(self._heap) < self._most:
            heappush(self._heap, item)
        elif item > self._heap[0]:
            heapreplace(self._heap, item)

    def items(self) -> list[Item]:
        """The greatest first."""
        return sorted(self._heap, reverse=True)
