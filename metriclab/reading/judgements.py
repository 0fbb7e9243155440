"""Reading a table of judgements."""

from typing import Any

import pandas as pd

from metriclab.data.judgements import COLUMNS, Judgements, as_judgements
from metriclab.errors import InputError
from metriclab.reading.files import read_tables
from metriclab.reading.options import Options
from metriclab.reading.table import Table


def lists_judgements(table: Table) -> bool:
    return all(map(table.named, COLUMNS))


def read_judgements(source: Any) -> Judgements:
    """From a file with the columns `judgement`, `id` and `other`, in any format of table."""
    for table in read_tables(source, Options()):
        if lists_judgements(table):
            cells = {name: table.text(table.column_by_key[name]).to_pylist() for name in COLUMNS}
            return as_judgements(pd.DataFrame(cells, dtype="str"))
    raise InputError(
        "A table of judgements has three columns: judgement (alike, unlike or label), id, and "
        "other (the second id, or the class)."
    )
