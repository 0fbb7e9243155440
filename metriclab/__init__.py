"""Metric learning on relational data."""

from importlib import import_module
from typing import Any

from metriclab.learners.registry import METHODS

# Imported on first use, so that `metriclab --help` loads no scientific library.
_HOMES = {
    "InputError": "errors",
    "load": "reading.load",
    "load_sample": "reading.samples",
    "RelationalData": "data.dataset",
    "TaskData": "data.dataset",
    "Links": "data.relations",
    "Memberships": "data.relations",
    "ColumnEncoder": "columns.encoder",
    "RelationalContext": "columns.context",
    "evaluate": "evaluation.experiments",
    "predict": "evaluation.experiments",
    "fit": "evaluation.model",
    "load_model": "evaluation.model_file",
    "save_model": "evaluation.model_file",
    **{m.class_name: f"learners.{m.name}" for m in METHODS.values() if m.class_name},
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metriclab' has no attribute {name!r}")
    return getattr(import_module(f"metriclab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
