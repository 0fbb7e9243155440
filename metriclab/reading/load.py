"""`load`: the one reader behind the Data page, the command and Python."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import pyarrow as pa

from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.joining import join
from metriclab.reading.assembly import assemble
from metriclab.reading.blanks import roles_by_blanks
from metriclab.reading.files import read_tables
from metriclab.reading.options import Options
from metriclab.reading.schema.choosing import choose_schema
from metriclab.reading.schema.given import given_roles
from metriclab.reading.schema.remembered import remembered_schema
from metriclab.reading.table import Table


def load(
    source: Any,
    *,
    roles: Mapping[str, str] | None = None,
    entities: str | None = None,
    labelled: bool | None = None,
    directed: Mapping[str, bool] | None = None,
    bins: int | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    separator: str | Mapping[str, str] | None = None,
    header: int | Mapping[str, int] | None = None,
    unknown_ids: str | None = None,
    like: Mapping[str, Any] | None = None,
    known: Dataset | None = None,
    joined: bool = True,
) -> RelationalData | TaskData:
    """Read a data set. Whatever is not given is guessed, and the result's `notes` say how.

    Args:
        source: A file, folder or archive; a data frame, array, NetworkX graph or SciPy sparse
            matrix; a list of these; or a dict of them by name.
        roles: A role for any "column" of the entity table, or "table.column" of another.
        entities: The name of the table, sheet or file that lists the entities.
        labelled: False if no column holds classes.
        directed: For any relation of links, whether they run one way.
        bins: Cut a numeric label into this many classes of about equal size.
        decimal: "." or ",", for numbers such as 1,234 that read either way.
        dates: "day-first" or "month-first", for dates such as 01/02/2024.
        encoding: The encoding of text files.
        separator: What parts the cells of text files; or a dict of separators by table.
        header: The number of the row that names the columns, from 1, or False if there is none;
            or a dict of these by table.
        unknown_ids: For links to ids that are not listed: "refuse", "drop" or "add".
        like: The `reading` of an earlier data set, to read new files in the same way.
        known: An earlier data set, whose ids and groups the new rows may refer to. The result
            holds its rows in their places, followed by the new ones.
        joined: False for the new rows alone, with an empty row for each old id that they name.

    Raises:
        InputError: Naming the file, the row or column, and the remedy; or asking a question that
            the files leave open, with the option that answers it.

    Examples:
        >>> old = load(pd.DataFrame({"size": [1.5, 2.5], "label": ["small", "large"]}))
        >>> list(load(pd.DataFrame({"size": [2.0]}), known=old).labels)
        ['small', 'large', None]
    """
    arguments = locals()
    given = {f.name: arguments[f.name] for f in fields(Options) if arguments[f.name] is not None}
    like = like or (known.reading if known is not None else {})
    options = Options(**like.get("options", {}) | given)
    tables = read_tables(source, options)
    if "tables" in like:
        data = assemble(remembered_schema(tables, options, like), options, like, known)
    else:
        data = _guessed(tables, _with_earlier_roles(options, like, tables), known)
    del tables
    pa.default_memory_pool().release_unused()  # Arrow would keep the memory that held the text
    return join(known, data) if known is not None and joined else data


def _guessed(
    tables: list[Table], options: Options, known: Dataset | None
) -> RelationalData | TaskData:
    """Some roles only show once the labels stand beside the columns, and take a second reading."""
    schema = choose_schema(tables, options)
    data = assemble(schema, options, None, known)
    if (main := schema.entities) is None:
        return data
    given = given_roles(options.roles, list(schema.roles), main, strict=False)[main]
    if not (changes := roles_by_blanks(data, [c for c in main.columns if c not in given])):
        return data
    roles = schema.roles[main] | {column: role for column, (role, _) in changes.items()}
    notes = (*schema.notes, *(note for _, note in changes.values()))
    schema = replace(schema, roles=schema.roles | {main: roles}, notes=notes)
    return assemble(schema, options, None, known)


def _with_earlier_roles(options: Options, like: Mapping[str, Any], tables: list[Table]) -> Options:
    """The first models knew only the roles of their columns."""
    columns = {column for table in tables for column in table.columns}
    roles = {column: role for column, role in like.get("roles", {}).items() if column in columns}
    return replace(options, roles=roles | dict(options.roles))
