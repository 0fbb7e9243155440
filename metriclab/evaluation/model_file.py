"""Models as versioned .npz files: arrays and one JSON header, nothing pickled.

docs/reference.md describes the format. A change to it, or to how its steps are computed, needs a
new version and a migration from this one.
"""

import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from metriclab.columns.context import RelationalContext
from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.scaling import Scaling
from metriclab.data.writing import write_atomically
from metriclab.errors import InputError
from metriclab.evaluation.model import Model
from metriclab.evaluation.settings import Settings

VERSION = 2
MAX_BYTES = 2**30
_CONTEXT_FIELDS = ("directions", "channels", "classes", "names", "column_blocks")
_SCALING_ARRAYS = ("kept", "centres", "spreads", "weights", "soft")


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    write_atomically(path, model_bytes(model))


def model_bytes(model: Model) -> bytes:
    encoder, encoder_arrays = model.encoder.state()
    header = {
        "method": model.method,
        "settings": asdict(model.settings),
        "columns": model.column_names,
        "encoder": encoder,
        "context": model.context and {n: getattr(model.context, f"{n}_") for n in _CONTEXT_FIELDS},
    }
    arrays = {f"encoder_{name}": array for name, array in encoder_arrays.items()}
    if model.scaling:
        arrays |= {f"scaling_{name}": getattr(model.scaling, name) for name in _SCALING_ARRAYS}
    content = io.BytesIO()
    np.savez(
        content,
        allow_pickle=False,
        version=VERSION,
        header=json.dumps(header),
        components=model.components,
        metric=model.metric,
        **arrays,
    )
    return content.getvalue()


def load_model(path: str | os.PathLike[str]) -> Model:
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


def _assemble(arrays: dict[str, np.ndarray]) -> Model:
    header = json.loads(str(arrays["header"]))
    fields: dict[str, Any] = {
        n: tuple(v) if isinstance(v, list) else v for n, v in header["settings"].items()
    }
    settings = Settings(**fields)
    context, scaling = None, None
    encoder_arrays = {name.removeprefix("encoder_"): array for name, array in arrays.items()}
    if arrays["version"] == 1:
        encoder = ColumnEncoder.from_version_1(settings.preset, header["encoder"], encoder_arrays)
    else:
        encoder = ColumnEncoder.from_state(header["encoder"], encoder_arrays)
    if header["context"]:
        context = RelationalContext(random_state=settings.seed)
        for name in _CONTEXT_FIELDS:
            setattr(context, f"{name}_", header["context"][name])
    if "scaling_kept" in arrays:
        kept, centres, spreads, weights, soft = (arrays[f"scaling_{n}"] for n in _SCALING_ARRAYS)
        scaling = Scaling(kept, centres, spreads, weights, bool(soft))
    return Model(
        header["method"],
        settings,
        encoder,
        context,
        scaling,
        header["columns"],
        arrays["components"],
    )
