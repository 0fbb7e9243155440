"""Metric learning on relational data."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `metriclab --help` loads no scientific library.
_HOMES = {
    "InputError": "errors",
    "load": "data.load",
    "RelationalData": "data.dataset",
    "TaskData": "data.dataset",
    "Links": "data.relations",
    "Memberships": "data.relations",
    "MRML": "learners.mrml",
    "RDML": "learners.rdml",
    "TML": "learners.tml",
    "MTML": "learners.mtml",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metriclab' has no attribute {name!r}")
    return getattr(import_module(f"metriclab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
