"""The notes that say what became of every table and column."""

from collections.abc import Iterator

from metriclab.phrases import listing, quoted
from metriclab.reading.schema.schema import Schema
from metriclab.reading.table import Roles, Table, name_key

_MOST_NAMED = 200


def schema_notes(schema: Schema) -> Iterator[str]:
    if schema.entities is None:
        yield "No table lists the entities, so they are the ids in the links, without features."
    lookups = schema.class_lookups
    for table, roles in schema.roles.items():
        if schema.is_used(table):
            yield from _table_notes(table, roles)
        elif table in lookups:
            yield f"{table.origin} only names the classes in {quoted(lookups[table])}."
        else:
            yield f"Left out {table.origin}: nothing in use joins it to the entities."
    if not all(schema.is_used(table) or table in lookups for table in schema.roles):
        yield (
            "To use a table that is left out, give its columns the roles 'source' and 'target', "
            "'id' and 'group', or 'id' and 'feature'."
        )
    for step in schema.steps:
        yield f"Followed {step.child.name}.{step.column} to {step.parent.origin}."
    yield from schema.notes


def _table_notes(table: Table, roles: Roles) -> Iterator[str]:
    """What reading changed, and the roles that the columns' names do not already tell."""
    yield from table.notes
    if len(table.parts) > 4:
        yield f"Stacked: {listing([part.origin for part in table.parts], _MOST_NAMED)}."
    columns_of: dict[str, list[str]] = {}
    for column, role in roles.items():
        if role not in ("feature", name_key(column)):
            columns_of.setdefault(role, []).append(column)
    if columns_of:
        told = "; ".join(
            f"{role}: {listing(columns, _MOST_NAMED if role == 'ignore' else 8)}"
            for role, columns in columns_of.items()
        )
        yield f"Roles in {table.origin}: {told}."
