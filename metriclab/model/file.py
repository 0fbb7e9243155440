"""Models as versioned .npz files: arrays and one JSON header, nothing pickled.

docs/reference.md describes the format. A change to it, or to how its steps are computed, needs a
new version and a migration from this one.
"""

import io
import json
import os
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.pipeline import ColumnPipeline
from metriclab.columns.state import Arrays, pack, unpack
from metriclab.data.writing import write_atomically
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner
from metriclab.learners.method import Method
from metriclab.learners.registry import METHODS
from metriclab.model.exemplars import Exemplars
from metriclab.model.lack import GapCounts, Lack
from metriclab.model.model import Model
from metriclab.model.prior import Prior
from metriclab.model.recipe import Recipe
from metriclab.neighbours.calibration import Calibration

VERSION = 2
MAX_BYTES = 2**30
_FIELDS = ("lack", "classes", "k", "n_labels", "calibration", "exemplars", "prior", "usual_gaps")


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as a `.npz` file, whole or not at all. It holds no rows and no pickle.

    Examples
    --------
    >>> save_model(metriclab.fit(data), "model.npz")  # doctest: +SKIP
    """
    write_atomically(path, model_bytes(model))


def model_bytes(model: Model) -> bytes:
    _state(model)  # refuses what cannot be saved, before the checks are run
    model = model.complete
    encoder, encoder_arrays = model.pipeline.encoder.state()
    header, arrays = _state(model)
    header |= {"encoder": encoder, "reading": model.reading, "substitutes": []}
    arrays |= _prefixed("encoder_", encoder_arrays)
    for number, substitute in enumerate(model.substitutes):
        its_header, its_arrays = _state(substitute)
        header["substitutes"].append(its_header)
        arrays |= _prefixed(f"substitute{number}_", its_arrays)
    content = io.BytesIO()
    header_text, metric = json.dumps(header), model.metric
    np.savez(
        content, allow_pickle=False, version=VERSION, header=header_text, metric=metric, **arrays
    )
    return content.getvalue()


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a file that `save_model` wrote, in this release or an earlier one.

    Examples
    --------
    >>> load_model("model.npz").transform(data)  # doctest: +SKIP
    """
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            assert arrays.zip
            if sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than 1 GiB, which no model does.")
            if (version := int(arrays["version"])) not in (1, VERSION):
                raise InputError(
                    f"{path} is a model of format {version}; this release reads up to {VERSION}. "
                    "Upgrade metriclab."
                )
            return _assemble(dict(arrays))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, MemoryError):
        raise InputError(f"{path} is not a metriclab model, or is damaged. Fit it again.") from None


def _state(model: Model) -> tuple[dict[str, Any], Arrays]:
    """All of a model but its encoder and its substitutes."""
    if not model.is_linear:
        raise InputError(
            f"A model file holds a matrix and no code, so it cannot hold {model.method}."
        )
    header, arrays = model.pipeline.state()
    arrays["components"] = model.components
    if hasattr(model.learner, "omega_"):
        arrays["omega"], header["tasks"] = model.learner.omega_, model.learner.tasks_
    return header | {
        "method": model.method,
        "transfer": model.recipe.transfer,
        "settings": model.settings | {"target": model.target},
        "columns": model.column_names,
        **{name: pack(getattr(model, name), arrays, name) for name in _FIELDS},
    }, arrays


def _assemble(arrays: Arrays) -> Model:
    header = json.loads(str(arrays["header"]))
    if arrays["version"] == 1:
        preset, fitted = header["settings"]["preset"], header["encoder"]
        encoder = ColumnEncoder.from_version_1(preset, fitted, _within("encoder_", arrays))
        header |= _migrated(header)
    else:
        encoder = ColumnEncoder.from_state(header["encoder"], _within("encoder_", arrays))
    substitutes = tuple(
        _from_state(encoder, its_header, _within(f"substitute{number}_", arrays))
        for number, its_header in enumerate(header["substitutes"])
    )
    model = _from_state(encoder, header, arrays)
    return replace(model, substitutes=substitutes, reading=header["reading"])


def _migrated(header: dict[str, Any]) -> dict[str, Any]:
    """What the header of version 1 lacks."""
    kinds = {"feature": header["encoder"]["numeric"], "category": header["encoder"]["categories"]}
    roles = {column: role for role, columns in kinds.items() for column in columns}
    directions = header["context"]["directions"] if header["context"] else {}
    directed = {name: True for name, is_directed in directions.items() if is_directed}
    return {
        "transfer": METHODS[header["method"]].learns_from == "tasks",
        "k": header["settings"]["k"],
        "reading": {"roles": roles, "options": {"directed": directed}},
        "substitutes": [],
    }


def _from_state(encoder: ColumnEncoder, header: dict[str, Any], arrays: Arrays) -> Model:
    name, settings = header["method"], header["settings"]
    method = METHODS.get(name) or Method(name, name, "labels")
    recipe = Recipe.usual(method, settings["preset"], settings["seed"], header["transfer"])
    learner = MetricLearner()
    learner.components_ = arrays["components"]
    if "omega" in arrays:
        learner.omega_, learner.tasks_ = arrays["omega"], header["tasks"]
    pipeline = ColumnPipeline.from_state(encoder, header, arrays, settings["seed"])
    kinds = Lack, Calibration, Exemplars, Prior, GapCounts
    fields = {name: unpack(header[name], arrays, kinds) for name in _FIELDS if name in header}
    model = Model(recipe.but(**settings), pipeline, learner, settings["target"], **fields)
    lack = replace(model.lack, relations=tuple(model.lack.relations))
    return replace(model, lack=lack, classes=tuple(model.classes))


def _prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def _within(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
