"""Results as files: CSV that is safe to open in a spreadsheet, written whole or not at all."""

import os
import uuid
from pathlib import Path

import pandas as pd
import pyarrow as pa

from metriclab.errors import InputError

_FORMULA_START = r"\s*[=+\-@]|[\t\r]"
_SIGNED_NUMBER = r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV without the index. Text that would start a formula gets a leading apostrophe."""
    safe = frame.reset_index(drop=True)
    for place, (_, column) in enumerate(frame.items()):
        if pd.api.types.is_float_dtype(column):  # Arrow spells numbers several times faster
            safe.isetitem(place, pa.array(column).cast(pa.string()).to_pandas().array)
        elif not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(place, _defused(column).array)
    headers = _defused(pd.Series(frame.columns, dtype=object)).tolist()
    # With this line ending the writer also quotes a lone carriage return, which would start a row.
    return safe.to_csv(index=False, header=headers, lineterminator="\r\n").encode()


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace `path` in one step, so that a failure leaves the earlier file whole."""
    target = Path(path).resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must stay one
            Path(path).write_bytes(content)
            return
        with draft.open("xb") as file:
            try:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Name a file in a folder that you can write to."
        ) from error


def _defused(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    risky = text.str.match(_FORMULA_START) & ~text.str.fullmatch(_SIGNED_NUMBER)
    return text.mask(risky, "'" + text)
