"""One file for a whole analysis: the data as it was read, and all that was done with it.

It is a zip of JSON, Parquet and NumPy arrays, with no pickle. docs/reference.md describes it. A
change to the format needs a new version, and a migration from this one.
"""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.judgements import Judgement, Judgements, as_judgements, judged_rows
from metriclab.data.relations import Links, Memberships, Relation
from metriclab.data.writing import write_atomically
from metriclab.errors import InputError
from metriclab.printing import Summarised

VERSION = 1
SUFFIX = ".metriclab"
MAX_BYTES = 2**32
NOTICE = (
    "This is a metriclab analysis. It contains the data: every row, label and link.\n"
    "Share it only with people who may see that. Open it with: metriclab app FILE\n"
)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Summarised):
    """A data set, with the work that was done on it.

    Parameters
    ----------
    data : data set
        As it was read, with the corrections of the Data page.
    settings : dict
        Keywords of `evaluate`.
    judgements : list of Judgement, or a table of them
        With the labels that were corrected or given by hand.
    title : str
    pages : dict
        For the app: each page's controls and pinned metric.

    Examples
    --------
    >>> work = Analysis(data, {"alpha": 0.3}, [metriclab.Judgement("alike", ["FRA", "DEU"])])
    >>> [result] = metriclab.evaluate(work.data, "mrml", **work.keywords)
    """

    data: Dataset
    settings: Mapping[str, Any] = field(default_factory=dict)
    judgements: Judgements = ()
    title: str = "analysis"
    pages: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "judgements", as_judgements(self.judgements))
        if self.judgements:
            judged_rows(self.data, self.judgements)  # names an id that the data lacks

    @property
    def keywords(self) -> dict[str, Any]:
        """With which `evaluate` gives the numbers that the page showed."""
        return {"tune": False, **self.settings, "judgements": self.judgements}

    def _summary(self) -> dict[str, str]:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        work = {"Settings": settings or "the defaults", "Judgements": str(len(self.judgements))}
        return {"Analysis": self.title, **self.data._summary(), **work}


def save_analysis(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    """Write an analysis as one file, whole or not at all. Unlike a model, it contains the data.

    Examples
    --------
    >>> save_analysis(Analysis(data), "work.metriclab")  # doctest: +SKIP
    """
    write_atomically(path, analysis_bytes(analysis))


def analysis_bytes(analysis: Analysis) -> bytes:
    data, content = analysis.data, io.BytesIO()
    relations: Mapping[str, Relation] = getattr(data, "relations", {})
    rows = {"id": data.ids, "name": data.names, "code": data.codes}
    header = {
        "version": VERSION,
        "contains_data": True,
        "title": analysis.title,
        "settings": analysis.settings,
        "judgements": [vars(judgement) for judgement in analysis.judgements],
        "pages": analysis.pages,
        "classes": data.classes,
        "columns": list(data.features),
        "notes": data.notes,
        "reading": data.reading,
        "tasks": getattr(data, "task_names", None),
        "relations": [
            {"name": name, "groups": relation.group_names}
            if isinstance(relation, Memberships)
            else {"name": name, "directed": bool(relation.directed)}
            for name, relation in relations.items()
        ],
    }
    if isinstance(data, TaskData):
        rows["task"] = data.task_codes
    features = data.features.set_axis(map(str, range(data.features.shape[1])), axis=1)
    table = pd.concat([pd.DataFrame(rows), features.reset_index(drop=True)], axis=1)
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("README.txt", NOTICE)
        archive.writestr("analysis.json", json.dumps(header, default=np.generic.item))
        archive.writestr("rows.parquet", table.to_parquet(index=False))
        for number, relation in enumerate(relations.values()):
            matrix = io.BytesIO()
            sparse.save_npz(matrix, relation.matrix)
            archive.writestr(f"relation{number}.npz", matrix.getvalue())
    return content.getvalue()


def is_analysis(source: str | os.PathLike[str] | IO[bytes]) -> bool:
    try:
        with zipfile.ZipFile(source) as archive:
            return {"analysis.json", "rows.parquet"} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return str(getattr(source, "name", source)).endswith(SUFFIX)


def load_analysis(source: str | os.PathLike[str] | IO[bytes]) -> Analysis:
    """Open a file that the app or `save_analysis` wrote.

    Examples
    --------
    >>> work = load_analysis("work.metriclab")  # doctest: +SKIP
    >>> metriclab.evaluate(work.data, **work.keywords)  # doctest: +SKIP
    """
    name = Path(str(getattr(source, "name", source))).name
    try:
        with zipfile.ZipFile(source) as archive:
            _check_size(archive, name)
            header = json.loads(archive.read("analysis.json"))
            if header["version"] != VERSION:
                raise InputError(
                    f"{name} is an analysis of format {header['version']}; this release reads "
                    f"format {VERSION}. Upgrade metriclab."
                )
            judgements = tuple(Judgement(**fields) for fields in header["judgements"])
            parts = header["settings"], judgements, str(header["title"]), dict(header["pages"])
            return Analysis(_data(archive, header, name), *parts)
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        pa.ArrowException,
        OSError,
        LookupError,
        TypeError,
        ValueError,
    ):
        raise InputError(f"{name} is not a metriclab analysis, or is damaged.") from None


def _data(archive: zipfile.ZipFile, header: dict[str, Any], name: str) -> Dataset:
    def matrix(entry: str) -> sparse.csr_array:
        content = io.BytesIO(archive.read(f"{entry}.npz"))
        _check_size(zipfile.ZipFile(content), name)
        found = sparse.csr_array(sparse.load_npz(content))
        found.check_format()
        if found.shape[0] != len(rows):
            raise ValueError(entry)
        return found

    rows = pd.read_parquet(io.BytesIO(archive.read("rows.parquet")))
    numbers = [str(number) for number in range(len(header["columns"]))]
    if not rows["code"].between(-1, len(header["classes"]) - 1).all():
        raise ValueError("code")
    common: dict[str, Any] = {
        "ids": rows["id"].to_numpy(object),
        "names": rows["name"].to_numpy(object),
        "features": rows[numbers].set_axis(header["columns"], axis=1),
        "codes": rows["code"].to_numpy(np.intp),
        "classes": tuple(header["classes"]),
        "notes": tuple(header["notes"]),
        "reading": header["reading"],
    }
    if header["tasks"] is not None:
        codes = rows["task"].to_numpy(np.intp)
        return TaskData(**common, task_codes=codes, task_names=tuple(header["tasks"]))
    relations: dict[str, Relation] = {
        about["name"]: Links(matrix(f"relation{n}"), about["directed"])
        if "directed" in about
        else Memberships(matrix(f"relation{n}"), about["groups"] and tuple(about["groups"]))
        for n, about in enumerate(header["relations"])
    }
    return RelationalData(**common, relations=relations)


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
        raise InputError(f"{name} unpacks to more than 4 GiB, which is the limit.")
