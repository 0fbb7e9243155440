"""From tables as they were read to tables in their final shape."""

from metriclab.reading.formats.published import with_neo4j_spaces, with_tu_nodes
from metriclab.reading.judgements import lists_judgements
from metriclab.reading.options import Options
from metriclab.reading.schema.combining import side_by_side
from metriclab.reading.schema.given import given_roles, overruled
from metriclab.reading.schema.links import evident_link_roles, with_stated_direction
from metriclab.reading.schema.shapes import (
    links_from_square,
    with_bare_columns_read,
    with_whole_keys,
)
from metriclab.reading.table import Roles, Table, link_ends, name_key


def arranged(read: list[Table], options: Options) -> tuple[dict[Table, Roles], list[str]]:
    """The tables, with roles for those that plainly list links; and notes on what is not read."""
    if any(t.columns and not lists_judgements(t) for t in read):
        why = "lists judgements, which are given apart from the data"
        read = [Table.unread(t.origin, why) if lists_judgements(t) else t for t in read]
    tables = with_tu_nodes(with_neo4j_spaces([table for table in read if table.columns]))
    notes = [note for table in read + tables if not table.columns for note in table.notes]
    tables = [with_whole_keys(with_stated_direction(table)) for table in tables if table.columns]
    alone = len(tables) == 1
    told = given_roles(options.roles, tables, tables[0] if alone else None, strict=False)
    links, things = {}, []
    for table, given in told.items():
        if name_key(options.entities or "") in map(name_key, (table.name, table.origin)):
            things.append(table)
            continue
        square = None if given else links_from_square(table, options.decimal)
        table = with_bare_columns_read(table, alone) if square is None else square
        roles = overruled(evident_link_roles(table, alone), given)
        if link_ends(roles) or {"source", "target"} & set(given.values()):
            links[table] = roles
        else:
            things.append(table)
    return {table: {} for table in side_by_side(things)} | links, notes
