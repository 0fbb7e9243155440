"""What a model has worked out about a data set, kept for as long as both exist."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from metriclab.data.dataset import Dataset

T = TypeVar("T")

# Beside the models and not in them, so that a model holds no rows.
_kept: WeakKeyDictionary[Any, WeakKeyDictionary[Dataset, dict[str, Any]]] = WeakKeyDictionary()


def kept(model: object, data: Dataset, name: str, compute: Callable[[], T]) -> T:
    known = _kept.setdefault(model, WeakKeyDictionary()).setdefault(data, {})
    if name not in known:
        known[name] = compute()
    return known[name]
