"""Fitted steps as JSON and named arrays, so that no file needs a pickle."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]


def pack(value: Any, arrays: Arrays, path: str) -> Any:
    """JSON for data classes, lists and plain values. Arrays go into `arrays`, under their path."""
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {"array": path}
    if is_dataclass(value):
        parts = {
            f.name: pack(getattr(value, f.name), arrays, f"{path}.{f.name}") for f in fields(value)
        }
        return {"kind": type(value).__name__, "fields": parts}
    if isinstance(value, list | tuple):
        return [pack(item, arrays, f"{path}.{number}") for number, item in enumerate(value)]
    return {"plain": value} if isinstance(value, dict) else value


def unpack(packed: Any, arrays: Mapping[str, np.ndarray], kinds: Iterable[type]) -> Any:
    """What `pack` was given. Only data classes among `kinds` are built."""
    if isinstance(packed, list):
        return [unpack(item, arrays, kinds) for item in packed]
    if not isinstance(packed, dict):
        return packed
    if "kind" in packed:
        kind = {kind.__name__: kind for kind in kinds}[packed["kind"]]
        return kind(**{name: unpack(v, arrays, kinds) for name, v in packed["fields"].items()})
    return arrays[packed["array"]] if "array" in packed else packed["plain"]
