"""The examples in the docstrings run as they stand."""

import doctest
import importlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import metriclab

PACKAGE = Path(metriclab.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>>" in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_examples_run(name, countries, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"metriclab": metriclab, "np": np, "pd": pd, "data": countries}
    failed, _ = doctest.testmod(
        importlib.import_module(name),
        extraglobs=names,
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
    )
    assert not failed
