"""Read a data set from a folder of tables."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from metriclab.data.dataset import RelationalData, TaskData
from metriclab.data.relations import Links, Memberships, Relation


def load(source: str | Path | list[str]) -> RelationalData | TaskData:
    folder = Path(source[0] if isinstance(source, list) else source)
    tables = {
        path.name.split(".")[0]: pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
        for path in folder.glob("*.csv*")
    }
    rows = tables["tasks" if "tasks" in tables else "entities"]
    tasks = rows.pop("task") if "tasks" in tables else None
    ids = rows.pop("id") if "id" in rows else pd.Series(rows.index.astype(str))
    names = next((rows.pop(name).fillna(ids) for name in ("name", "title") if name in rows), ids)
    codes, classes = pd.factorize(rows.pop("label"), sort=True)
    common = {
        "ids": ids.to_numpy(object),
        "names": names.to_numpy(object),
        "features": pd.DataFrame({name: _feature(column) for name, column in rows.items()}),
        "codes": codes,
        "classes": tuple(classes),
    }
    if tasks is not None:
        task_codes, task_names = pd.factorize(tasks)
        return TaskData(**common, task_codes=task_codes, task_names=tuple(task_names))
    index, n = pd.Index(ids), len(ids)
    relations: dict[str, Relation] = {}
    for name, part in tables["relations"].groupby("relation") if "relations" in tables else ():
        weights = part["weight"].astype(float).fillna(1) if "weight" in part else np.ones(len(part))
        ends = index.get_indexer(part["source"]), index.get_indexer(part["target"])
        relations[name] = Links.from_matrix(sparse.coo_array((weights, ends), shape=(n, n)))
    for name, part in tables["memberships"].groupby("relation") if "memberships" in tables else ():
        groups, group_names = pd.factorize(part["group"])
        cells = np.ones(len(part)), (index.get_indexer(part["id"]), groups)
        relations[name] = Memberships.from_matrix(sparse.coo_array(cells, (n, len(group_names))))
    return RelationalData(**common, relations=relations)


def _feature(column: pd.Series) -> pd.Series:
    try:
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    except ValueError:
        return column.astype("category")
