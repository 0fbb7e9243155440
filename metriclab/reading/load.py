"""`load`: the one reader behind the Data page, the command and Python."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.joining import join
from metriclab.reading.assembly import assemble
from metriclab.reading.files import read_tables
from metriclab.reading.layout import choose_layout


def load(
    source: Any,
    *,
    roles: Mapping[str, str] | None = None,
    entities: str | None = None,
    directed: Mapping[str, bool] | None = None,
    bins: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    unknown_ids: str = "refuse",
    like: Mapping[str, Any] | None = None,
    known: Dataset | None = None,
) -> RelationalData | TaskData:
    """Read a data set. Whatever is not given is guessed, and the result's `notes` say how.

    Args:
        source: A file, folder or zip; a data frame, NetworkX graph or SciPy sparse matrix; a list
            of these; or a dict of them by name.
        roles: A role for any "column" of the entity table, or "table.column" of another.
        entities: The name of the table, sheet or file that lists the entities.
        directed: For any relation of links, whether they run one way.
        bins: Cut a numeric label into this many classes of about equal size.
        decimal: "." or ",", for numbers such as 1,234 that read either way.
        encoding: The encoding of text files.
        unknown_ids: For links to ids that are not listed: "refuse", "drop" or "add".

    Raises:
        InputError: Naming the file, the row or column, and the remedy.
    """
    tables = read_tables(source, encoding)
    like = like or (known.reading if known is not None else {})
    columns = {column for table in tables for column in table.columns}
    earlier = {c: role for c, role in like.get("roles", {}).items() if c in columns}
    layout = choose_layout(tables, earlier | dict(roles or {}), entities)
    unknown_ids = "add" if known is not None else unknown_ids
    data = assemble(layout, directed=directed, bins=bins, decimal=decimal, unknown_ids=unknown_ids)
    numbered = layout.entities is not None and "id" not in layout.roles.values()
    data = replace(data, reading={"roles": layout.roles, "numbered": numbered})
    data = data if known is None else join(known, data)
    del layout
    pa.default_memory_pool().release_unused()  # Arrow would keep the memory that held the text
    return data
