"""Reading a table of judgements."""

from typing import Any

import pandas as pd

from metriclab.data.judgements import COLUMNS, Judgements, as_judgements
from metriclab.errors import InputError
from metriclab.reading.files import read_tables
from metriclab.reading.options import Options

_GUARD = r"^'(?=\s*[=+\-@])"  # what a CSV download puts before text that looks like a formula


def read_judgements(source: Any) -> Judgements:
    """From a file with the columns `judgement`, `id` and `other`, in any format of table."""
    for table in read_tables(source, Options()):
        if all(columns := [table.named(name) for name in COLUMNS]):
            cells = {
                n: table.text(str(c)).to_pylist() for n, c in zip(COLUMNS, columns, strict=True)
            }
            return as_judgements(pd.DataFrame(cells, dtype="str").replace(_GUARD, "", regex=True))
    raise InputError(
        "A table of judgements has three columns: judgement (alike, unlike or label), id, and "
        "other (the second id, or the class)."
    )
