"""The schema of earlier files, laid over new ones. Nothing is guessed but which file is which."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from metriclab.errors import InputError
from metriclab.phrases import listing
from metriclab.reading.options import ROLES, SIDE_ROLES, Options
from metriclab.reading.schema.arranging import arranged
from metriclab.reading.schema.combining import stacked
from metriclab.reading.schema.given import checked, given_roles, overruled, table_named
from metriclab.reading.schema.schema import Schema
from metriclab.reading.schema.shapes import with_header_as_row
from metriclab.reading.table import Roles, Table, column_with, composite, link_ends, name_key

Record = Mapping[str, Any]  # what `remember` keeps of one table


def remember(schema: Schema) -> dict[str, dict[str, Any]]:
    """Each table's part of the schema, fit for JSON."""
    return {
        table.name: {
            "roles": roles,
            "references": {c: list(to) for c, to in schema.references.get(table, {}).items()},
            "composites": table.composites,
            "has_header": table.has_header,
            "files": [part.name for part in table.parts if "task" in table.roles.values()],
            "unknown_ids": table.unknown_ids,
        }
        for table, roles in schema.roles.items()
    }


def remembered_schema(read: list[Table], options: Options, reading: Mapping[str, Any]) -> Schema:
    records: Mapping[str, Record] = reading["tables"]
    found, notes = arranged(read, replace(options, entities=None))
    chosen = table_named(options.entities, list(found)) if options.entities else None
    matched: dict[str, list[Table]] = {}
    roles: dict[Table, Roles] = {}
    for table, evident in found.items():
        name = reading["entities"] if table is chosen else _match(table, evident, reading)
        if name is not None:
            matched.setdefault(name, []).append(_fitted(table, records[name], evident))
        else:
            roles[table] = evident
    is_unplaced = reading["entities"] not in (None, *matched) and not all(roles.values())
    if is_unplaced or not (matched or any(roles.values())):
        expected = listing(
            _needed(records[reading["entities"] or next(iter(records))], True), most=20
        )
        origins = " and ".join(table.origin for table in roles if not roles[table])
        raise InputError(f"{origins} should have the columns of the earlier data: {expected}.")

    main, references = None, {}
    for name, tables in matched.items():
        record = records[name]
        if name == reading["entities"]:
            tables = [_as_one(tables, record)]
        for table in tables:
            own = {c: role for c, role in record["roles"].items() if c in table.columns}
            aliases = (table.name, *table.aliases)
            table = replace(table, name=name, aliases=aliases, unknown_ids=record["unknown_ids"])
            roles[table] = own
            references[table] = {c: tuple(to) for c, to in record["references"].items() if c in own}
            main = table if name == reading["entities"] else main
    given = given_roles(options.roles, list(roles), main)
    for table, own in roles.items():
        own = checked(table, overruled(own, given[table]), ROLES if table is main else SIDE_ROLES)
        roles[table] = {column: own.get(column, "ignore") for column in table.columns}
    return Schema(main, roles, references, tuple(notes))


def _needed(record: Record, is_main: bool) -> list[str]:
    """The columns that a new table should have."""
    spared = ("name", "ignore", *("label",) * is_main, *("task",) * bool(record["files"]))
    return [c for c, role in record["roles"].items() if role not in spared] or list(record["roles"])


def _match(table: Table, evident: Roles, reading: Mapping[str, Any]) -> str | None:
    """The earlier table with most of these columns; among several, the one with this name."""
    scores = {}
    for name, record in reading["tables"].items():
        columns, is_main = _fitted(table, record, evident).columns, name == reading["entities"]
        needed, ends = _needed(record, is_main), link_ends(record["roles"]) or ()
        share = sum(column in columns for column in needed) / len(needed)
        is_named = name_key(name) in name_key(table.name)
        is_enough = share > 0.5 or (share > 0.3 and (is_named or (is_main and not evident)))
        if is_enough and all(end in columns for end in ends):
            unknown = sum(column not in record["roles"] for column in columns)
            scores[name] = name == table.name, is_named and share > 0.5, -unknown, share, is_main
    best = [name for name in scores if scores[name] == max(scores.values())]
    if len(best) > 1:
        raise InputError(
            f"{table.origin} has the columns of {listing(best)} in the earlier data. Give it the "
            "name of the one that it adds to."
        )
    return next(iter(best), None)


def _fitted(table: Table, record: Record, evident: Roles) -> Table:
    """With its columns named as in the earlier table, where they are plainly the same."""
    roles: Roles = record["roles"]
    old = [column for column in roles if column not in record["composites"]]
    old = [column for column in old if not (record["files"] and roles[column] == "task")]
    unlabelled = [column for column in old if roles[column] != "label"]
    if not record["has_header"] and len(table.columns) in (len(old), len(unlabelled)):
        is_data = table.has_header and not evident and len(table.first_row) == len(table.columns)
        table = with_header_as_row(table) if is_data else table
        if not table.has_header:
            titles = old if len(table.columns) == len(old) else unlabelled
            return _renamed(table, dict(zip(table.columns, titles, strict=True)))
    by_key = {name_key(column): column for column in roles if column not in table.columns}
    titles_of = {
        c: by_key.pop(name_key(c))
        for c in table.columns
        if c not in roles and name_key(c) in by_key
    }
    for column in [c for c in table.columns if c not in roles and c not in titles_of]:
        earlier = column_with(roles, evident[column]) if column in evident else None
        if table.is_vector(column) or table.aliases:  # named after its file
            vectors = [c for c, kind in record.get("kinds", {}).items() if kind.get("width")]
            named = [title for key, title in by_key.items() if key in name_key(column)]
            earlier = next(iter(named or vectors * table.is_vector(column)), None)
        if earlier and by_key.pop(name_key(earlier), None):
            titles_of[column] = earlier
    table = _renamed(table, titles_of)
    made = {
        key: composite([table.columns[part] for part in parts])
        for key, parts in record["composites"].items()
        if key not in table.columns and all(part in table.columns for part in parts)
    }
    return replace(table, columns=made | table.columns) if made else table


def _renamed(table: Table, titles: Mapping[str, str]) -> Table:
    return replace(
        table,
        columns={titles.get(c, c): cells for c, cells in table.columns.items()},
        typed={titles.get(c, c): mask for c, mask in table.typed.items()},
    )


def _as_one(tables: list[Table], record: Record) -> Table:
    """Where each earlier file was a task, so is each new one: the one whose name it holds."""
    if not record["files"] or all(
        column_with(record["roles"], "task") in t.columns for t in tables
    ):
        return tables[0] if len(tables) == 1 else stacked(tables, as_tasks=False)

    def task(table: Table) -> str:
        named = [name for name in record["files"] if name_key(name) in name_key(table.name)]
        return max(named, key=len, default=table.name)

    return stacked([replace(table, name=task(table)) for table in tables], as_tasks=True)
