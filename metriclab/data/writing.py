"""Results as files that are safe to open in a spreadsheet, written whole or not at all."""

import io
import os
import re
import uuid
from pathlib import Path

import pandas as pd
import pyarrow as pa

from metriclab.errors import InputError

_FORMULA_START = r"\s*[=+\-@]|[\t\r]"
_SIGNED_NUMBER = r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_NOT_IN_XML = re.compile(r"[\0-\10\13-\37\ufffe\uffff]")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    """The table without its index, as a ".xlsx", ".parquet" or ".tsv" file, or else as CSV."""
    if suffix.lower() in (".tsv", ".tab"):
        return csv_bytes(frame, "\t")
    writers = {".xlsx": _xlsx_bytes, ".parquet": _parquet_bytes, ".pq": _parquet_bytes}
    return writers.get(suffix.lower(), csv_bytes)(frame)


def csv_bytes(frame: pd.DataFrame, separator: str = ",") -> bytes:
    """UTF-8 CSV without the index. Text that would start a formula gets a leading apostrophe."""
    safe = frame.reset_index(drop=True)
    for place, (_, column) in enumerate(frame.items()):
        if pd.api.types.is_float_dtype(column):  # Arrow spells numbers several times faster
            safe.isetitem(place, pa.array(column).cast(pa.string()).to_pandas().array)
        elif not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(place, _defused(column).array)
    headers = _defused(pd.Series(frame.columns, dtype=object)).tolist()
    # With this line ending the writer also quotes a lone carriage return, which would start a row.
    text = safe.to_csv(sep=separator, index=False, header=headers, lineterminator="\r\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark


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


def _xlsx_bytes(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns; this table has "
            f"{len(frame):,} and {frame.shape[1]:,}. Write it as .csv or .parquet."
        )
    columns = [[str(title), *_sheet_values(column)] for title, column in frame.items()]
    for title, *values in columns:
        if any(isinstance(value, str) and len(value) > _CELL_CHARACTERS for value in values):
            raise InputError(
                f"A cell holds {_CELL_CHARACTERS:,} characters, and one in column {title!r} has "
                "more. Write the table as .csv or .parquet."
            )
    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> object:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        cell.data_type = "s"  # never a formula or an error value
        return cell

    for row in zip(*columns, strict=True):
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    book.save(file)
    return file.getvalue()


def _sheet_values(column: pd.Series) -> list[object]:
    return list(column.astype(object).where(column.notna(), None))


def _parquet_bytes(frame: pd.DataFrame) -> bytes:
    titles = pd.Series(frame.columns).astype("str")
    repeats = titles.groupby(titles).cumcount()
    titles = titles.mask(repeats > 0, titles + "." + repeats.astype("str"))
    return frame.set_axis(titles.tolist(), axis=1).to_parquet(index=False)


def _defused(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    risky = text.str.match(_FORMULA_START) & ~text.str.fullmatch(_SIGNED_NUMBER)
    return text.mask(risky, "'" + text)
