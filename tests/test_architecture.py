import ast
from pathlib import Path

import pytest

import metriclab

PACKAGE = Path(metriclab.__file__).parent
LAYERS = [
    "data",
    "reading",
    "neighbours",
    "context",
    "columns",
    "constraints",
    "solvers",
    "learners",
    "model",
    "evaluation",
    "explore",
    "ui",
    "cli",
]


def imports_of(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_back_along_the_flow_of_data(layer):
    imports = list(imports_of(layer))
    used = {parts[1] for parts in imports if parts[0] == "metriclab"}
    assert used and not used & set(LAYERS[LAYERS.index(layer) + 1 :])
    assert any(parts[0] == "streamlit" for parts in imports) == (layer == "ui")
