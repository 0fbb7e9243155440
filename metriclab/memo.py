"""A small cache for objects that are shared between threads and sent to workers."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    is_filled: bool = False
    result: Any = None


class Memo:
    """Keeps the `size` most recently used results. Threads that want the same result at the same
    time compute it once. It pickles empty."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._slots: OrderedDict[Hashable, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with slot.lock:
            if not slot.is_filled:
                slot.result, slot.is_filled = compute(), True
        return slot.result

    def __contains__(self, key: Hashable) -> bool:
        return self._slots.get(key, _Slot()).is_filled

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Memo, (self._size,)
