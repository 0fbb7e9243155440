"""Models as versioned .npz files: arrays and one JSON header, nothing pickled.

docs/reference.md describes the format. A change to it, or to how its steps are computed, needs a
new version and a migration from this one.
"""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path

import numpy as np

from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.pipeline import ColumnPipeline
from metriclab.columns.state import Arrays
from metriclab.data.writing import write_atomically
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner
from metriclab.learners.method import Method
from metriclab.learners.registry import METHODS
from metriclab.model.model import Model
from metriclab.model.recipe import Recipe

VERSION = 2
MAX_BYTES = 2**30


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as a `.npz` file, whole or not at all. It holds no rows and no pickle.

    Examples
    --------
    >>> save_model(metriclab.fit(data), "model.npz")  # doctest: +SKIP
    """
    write_atomically(path, model_bytes(model))


def model_bytes(model: Model) -> bytes:
    if not model.is_linear:
        raise InputError(
            f"A model file holds a matrix and no code, so it cannot hold {model.method}."
        )
    encoder, encoder_arrays = model.pipeline.encoder.state()
    header, arrays = model.pipeline.state()
    header |= {
        "method": model.method,
        "transfer": model.recipe.transfer,
        "settings": model.settings | {"target": model.target},
        "tasks": getattr(model.learner, "tasks_", None),
        "columns": model.column_names,
        "encoder": encoder,
    }
    if hasattr(model.learner, "omega_"):
        arrays["omega"] = model.learner.omega_
    content = io.BytesIO()
    np.savez(
        content,
        allow_pickle=False,
        version=VERSION,
        header=json.dumps(header),
        components=model.components,
        metric=model.metric,
        **arrays,
        **{f"encoder_{name}": array for name, array in encoder_arrays.items()},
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
                    f"{path} is a model of format {version}; this release reads format {VERSION}. "
                    "Upgrade metriclab."
                )
            return _assemble(dict(arrays))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, MemoryError):
        raise InputError(f"{path} is not a metriclab model, or is damaged. Fit it again.") from None


def _assemble(arrays: Arrays) -> Model:
    header = json.loads(str(arrays["header"]))
    name, settings = header["method"], header["settings"]
    preset, seed = settings["preset"], settings["seed"]
    encoder_arrays = {name.removeprefix("encoder_"): array for name, array in arrays.items()}
    if arrays["version"] == 1:
        encoder = ColumnEncoder.from_version_1(preset, header["encoder"], encoder_arrays)
        header["transfer"] = METHODS[name].learns_from == "tasks"
    else:
        encoder = ColumnEncoder.from_state(header["encoder"], encoder_arrays)
    method = METHODS.get(name) or Method(name, name, "labels")
    learner = MetricLearner()
    learner.components_, learner.metric_ = arrays["components"], arrays["metric"]
    if "omega" in arrays:
        learner.omega_, learner.tasks_ = arrays["omega"], header["tasks"]
    recipe = Recipe.usual(method, preset, seed, header["transfer"]).but(**settings)
    pipeline = ColumnPipeline.from_state(encoder, header, arrays, seed)
    return Model(recipe, pipeline, learner, settings["target"])
