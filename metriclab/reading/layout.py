"""Which table lists the entities, and the role of every column: guesses under the user's word."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from metriclab.errors import InputError
from metriclab.phrases import listing, quoted
from metriclab.reading import guessing
from metriclab.reading.guessing import Roles, column_with
from metriclab.reading.options import LINK_ROLES, ROLES, ROLES_FOR_MANY_COLUMNS
from metriclab.reading.table import Table, name_key


@dataclass(frozen=True)
class Layout:
    entities: Table | None  # None if there are only links
    roles: Roles  # of the entity table's columns
    others: dict[Table, Roles]


def choose_layout(
    tables: list[Table], roles: Mapping[str, str] | None = None, entities: str | None = None
) -> Layout:
    """Keys of `roles` are "column" for the entity table and "table.column" for any table."""
    roles = {str(column): role for column, role in (roles or {}).items()}
    evident = {table: _link_roles(table, roles, alone=len(tables) == 1) for table in tables}
    main = _entity_table(tables, evident, entities)
    used = [table.name for table in (main, *main.parts)] if main is not None else []
    rest = [table for table in tables if table.name not in used]
    others = {table: evident[table] for table in rest}
    _check_known(roles, main, rest)
    main_roles: Roles = {}
    if main is not None:
        given = _checked(main, _given(main, roles, bare_names=True), ROLES)
        main_roles = guessing.entity_roles(main, given, _link_ids(others))
        for table in rest:
            guess = others[table] or guessing.side_table_roles(table, main, main_roles, tables)
            others[table] = _overruled(guess, _given(table, roles))
        # Links found just now rule out a guessed task.
        if "task" in main_roles.values() and (link_ids := _link_ids(others)) is not None:
            id_role = {c: role for c, role in main_roles.items() if role == "id"}
            main_roles = guessing.entity_roles(main, id_role | given, link_ids)
        if not any("label" in found.values() for found in (main_roles, *others.values())):
            free = {column: role for column, role in main_roles.items() if column not in given}
            if label := guessing.likely_label(main, free):
                main_roles[label] = "label"
    return Layout(
        main,
        main_roles,
        {
            table: dict.fromkeys(table.columns, "ignore") | _checked(table, found, LINK_ROLES)
            for table, found in others.items()
        },
    )


def link_ends(roles: Roles) -> tuple[str, str] | None:
    """The (source, target) or (id, group) columns, if the table has either pair."""
    for pair in (("source", "target"), ("id", "group")):
        first, second = (column_with(roles, role) for role in pair)
        if first and second:
            return first, second
    return None


def _link_roles(table: Table, roles: Roles, alone: bool) -> Roles:
    given = _given(table, roles, bare_names=alone)
    found = _overruled(guessing.evident_link_roles(table, alone), given)
    return found if link_ends(found) or {"source", "target"} & set(given.values()) else {}


def _link_ids(others: dict[Table, Roles]) -> pa.ChunkedArray | None:
    """Some of the ids that links start from; None if there are no links."""
    samples = [table.sample(ends[0]) for table in others if (ends := link_ends(others[table]))]
    return pa.chunked_array([s.combine_chunks() for s in samples]) if samples else None


def _entity_table(tables: list[Table], links: dict[Table, Roles], name: str | None) -> Table | None:
    if name is not None:
        for table in tables:
            if name_key(name) in (name_key(table.name), name_key(table.origin)):
                return table
        names = listing([table.name for table in tables], most=20)
        raise InputError(f"There is no table {quoted(name)}. Choose the entities from {names}.")
    candidates = [table for table in tables if not links[table]]
    if len(candidates) < 2:
        return next(iter(candidates), None)
    best = max(candidates, key=lambda table: guessing.entity_score(table, tables))
    if best.roles or guessing.has_own_name(best):
        return best
    alike = [table for table in candidates if _keys(table) == _keys(best)]
    return _stacked(alike) if len(alike) > 1 else best


def _keys(table: Table) -> list[str]:
    return sorted(map(name_key, table.columns))


def _stacked(tables: list[Table]) -> Table:
    """Tables with the same columns, one under another, with a column that tells them apart."""
    names = sorted(tables[0].columns, key=name_key)
    parts = []
    for table in tables:
        own = sorted(table.columns, key=name_key)
        own = names if set(own) == set(names) else own
        columns = {name: table.columns[column] for name, column in zip(names, own, strict=True)}
        parts.append(replace(table, columns=columns) if own != names else table)
    columns = {
        name: pa.chunked_array([c for p in parts for c in p.text(name).chunks], pa.string())
        for name in tables[0].columns
    }
    task = "source file" if "file" in columns else "file"
    columns[task] = pa.chunked_array([pa.repeat(part.name, len(part)) for part in parts])
    return Table(
        name=tables[0].name,
        origin=" + ".join(table.origin for table in tables),
        columns=columns,
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        notes=tuple(note for table in tables for note in table.notes),
        has_header=tables[0].has_header,
        parts=tuple(parts),
        roles={task: "task"},
    )


def _column_meant(table: Table, key: str, bare_names: bool) -> str | None:
    prefix = f"{table.name}."
    names = [key] * bare_names + [key[len(prefix) :]] * key.lower().startswith(prefix.lower())
    for name in names:
        if column := name if name in table.columns else table.column_by_key.get(name_key(name)):
            return column
    return None


def _given(table: Table, roles: Roles, bare_names: bool = False) -> Roles:
    return {
        column: role
        for key, role in roles.items()
        if (column := _column_meant(table, key, bare_names))
    }


def _overruled(guessed: Roles, given: Roles) -> Roles:
    return {column: role for column, role in guessed.items() if role not in given.values()} | given


def _check_known(roles: Roles, main: Table | None, rest: list[Table]) -> None:
    tables = [main, *rest] if main is not None else rest
    for key in roles:
        if not any(
            _column_meant(table, key, table is main or len(tables) == 1) for table in tables
        ):
            raise InputError(
                f"There is no column {quoted(key)}. {tables[0].origin} has "
                f"{listing(list(tables[0].columns), most=20)}. For another table, write "
                "TABLE.COLUMN."
            )


def _checked(table: Table, roles: Roles, allowed: tuple[str, ...]) -> Roles:
    for column, role in roles.items():
        if role not in allowed:
            raise InputError(
                f"{table.origin}: column {quoted(column)} cannot have the role {role!r}. "
                f"Choose from {', '.join(allowed)}."
            )
        if role not in ROLES_FOR_MANY_COLUMNS and (first := column_with(roles, role)) != column:
            raise InputError(
                f"{table.origin}: {quoted(first or '')} and {quoted(column)} both have the role "
                f"{role!r}. Give it to one of them."
            )
    return roles
