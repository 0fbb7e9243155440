"""SciPy sparse matrices whose rows are the entities, in order."""

from typing import Any

import pandas as pd
from scipy import sparse

from metriclab.reading.formats.frames import read_frame
from metriclab.reading.table import Table


def read_matrix(matrix: Any, name: str, origin: str) -> Table:
    """A square matrix holds links; any other holds memberships, a column a group."""
    entries = sparse.coo_array(matrix, dtype=float, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    height, width = entries.shape
    columns = (
        {"source": entries.row, "target": entries.col, "weight": entries.data}
        if height == width
        else {"id": entries.row, "group": entries.col}
    )
    roles = {column: column for column in columns}
    return read_frame(pd.DataFrame(columns), name, origin, roles=roles, matrix_height=height)
