"""Fill in the schema, in the order in which its parts depend on one another."""

from dataclasses import replace

import pyarrow as pa

from metriclab.reading.formats.published import with_neo4j_spaces, with_tu_nodes
from metriclab.reading.options import ROLES, SIDE_ROLES, Options
from metriclab.reading.schema import names
from metriclab.reading.schema.columns import entity_roles, id_column
from metriclab.reading.schema.combining import side_by_side
from metriclab.reading.schema.entities import entity_table
from metriclab.reading.schema.given import (
    check_tables_named,
    checked,
    given_roles,
    overruled,
    table_named,
)
from metriclab.reading.schema.keys import MOST, own_key, parents_of
from metriclab.reading.schema.label import likely_label
from metriclab.reading.schema.links import evident_link_roles
from metriclab.reading.schema.schema import Schema
from metriclab.reading.schema.shapes import (
    links_from_square,
    with_bare_columns_read,
    with_whole_keys,
)
from metriclab.reading.schema.sides import Entities, parent_roles
from metriclab.reading.table import Roles, Table, column_with, link_ends, name_key, share_among


def arranged(read: list[Table], options: Options) -> tuple[dict[Table, Roles], list[str]]:
    """The tables in their final shape, with roles for those that plainly list links; and the
    notes on what was not read."""
    read = [table for table in read if not table.columns] + with_tu_nodes(
        with_neo4j_spaces([table for table in read if table.columns])
    )
    tables = [with_whole_keys(table) for table in read if table.columns]
    alone = len(tables) == 1
    told = given_roles(options.roles, tables, tables[0] if alone else None, strict=False)
    links, things = {}, []
    for table in tables:
        given = told[table]
        is_chosen = name_key(options.entities or "") in map(name_key, (table.name, table.origin))
        if not is_chosen:
            square = None if given else links_from_square(table, options.decimal)
            table = square if square is not None else with_bare_columns_read(table, alone)
        roles = {} if is_chosen else overruled(evident_link_roles(table, alone), given)
        if not is_chosen and (link_ends(roles) or {"source", "target"} & set(given.values())):
            links[table] = roles
        else:
            things.append(table)
    notes = [note for table in read if not table.columns for note in table.notes]
    return {table: {} for table in side_by_side(things)} | links, notes


def choose_schema(read: list[Table], options: Options) -> Schema:
    """Raises `Doubt` where a guess would be a toss-up."""
    found, notes = arranged(read, options)
    check_tables_named(options, [*read, *found])
    link_ids = _link_ids(found)
    if options.entities is not None:
        main: Table | None = table_named(options.entities, list(found))
    else:
        things = [table for table, roles in found.items() if not roles]
        main = entity_table(things, list(found), link_ids, options.roles)
    if main is not None:
        used = {main.name, *(part.name for part in main.parts)}
        found = {main: {}} | {t: roles for t, roles in found.items() if t.name not in used}
    tables = list(found)
    given = given_roles(options.roles, tables, tables[0] if len(tables) == 1 else main)
    schema = Schema(main, found, {}, tuple(notes))
    if main is not None:
        checked(main, given[main], ROLES)
        _fill_in(schema, main, given, link_ids, options)
    for table in schema.others:
        roles = checked(table, overruled(found[table], given[table]), SIDE_ROLES)
        found[table] = dict.fromkeys(table.columns, "ignore") | roles
    return replace(schema)  # without the steps that were worked out on the way


def _fill_in(
    schema: Schema,
    main: Table,
    given: dict[Table, Roles],
    link_ids: pa.Array | None,
    options: Options,
) -> None:
    roles, references = schema.roles, schema.references
    key = id_column(main, given[main], link_ids)
    fixed = given[main] | ({key: "id"} if key else {})
    sides = [table for table in schema.others if not roles[table]]
    keys = {t: column_with(given[t], "key") or own_key(t) for t in sides}
    keys = {t: key for t, key in keys.items() if given[t].get(key or "") != "id"}
    declared = [main] * main.has_schema
    for table in (main, *sides):
        own = {table: key if table is main else column_with(table.roles, "id")}
        references[table] = parents_of(table, sides + declared, keys | own)
    for table in sides:
        _drop_references_to_own_rows(schema, table, main, key)
        _refer_to_given_key(schema, table, given)

    is_label_given = any("label" in told.values() for told in given.values())
    first_guess = entity_roles(main, fixed, references[main], link_ids is not None)
    entities = Entities(main, key, is_label_given or "label" in first_guess.values())
    parents = {name for name, _ in references[main].values()}
    for table in schema.others:
        if roles[table]:
            if "source" not in given[table].values():
                roles[table], references[table] = entities.across_modes(table, roles[table], sides)
        elif table.name not in parents and "key" not in given[table].values():
            is_group = any(table.name == to[0] for t in sides for to in references[t].values())
            roles[table] = entities.side_roles(
                table, references[table], is_group, bool(given[table])
            )
            entities.has_label |= "label" in roles[table].values()
        roles[table] = overruled(roles[table], given[table])

    has_links = any(map(link_ends, roles.values()))
    roles[main] = first_guess
    if has_links != (link_ids is not None):
        roles[main] = entity_roles(main, fixed, references[main], has_links)
    _settle_label(schema, main, given, options.labelled)
    _follow_keys(schema, main, given)


def _settle_label(
    schema: Schema, main: Table, given: dict[Table, Roles], labelled: bool | None
) -> None:
    roles = schema.roles
    if labelled is False or any("label" in told.values() for told in given.values()):
        for table, found in roles.items():
            if (column := column_with(found, "label")) and column not in given[table]:
                found[column] = "ignore"
    elif not any("label" in found.values() for found in roles.values()):
        free = {column: role for column, role in roles[main].items() if column not in given[main]}
        if label := likely_label(main, free, schema.references[main]):
            roles[main][label] = "label"


def _follow_keys(schema: Schema, main: Table, given: dict[Table, Roles]) -> None:
    """Give roles to the tables one and two steps away."""
    roles, guessed = schema.roles, set()
    children = [t for t in roles if t is main or "id" in roles[t].values()]
    for is_last in (False, True):
        reached = []
        for child in children:
            for column, role in roles[child].items():
                found = schema.lookup(child, column) if role in ("relation", "group") else None
                if found is None or (parent := found[0]) is main or parent in guessed:
                    continue
                if link_ends(roles[parent]) or "id" in roles[parent].values():
                    continue
                references = schema.references.get(parent, {})
                guess = parent_roles(parent, found[1], references, through_groups=role == "group")
                for other, (name, _) in references.items():
                    if guess[other] == "relation" and (is_last or name == main.name):
                        guess[other] = "ignore"
                if "task" not in roles[main].values():
                    roles[parent] = overruled(guess, given[parent])
                    guessed.add(parent)
                    reached.append(parent)
        children = reached


def _drop_references_to_own_rows(
    schema: Schema, table: Table, main: Table, key: str | None
) -> None:
    """A column of the entities' ids also matches the key of any table with more about them."""
    if table.has_schema or key is None:
        return
    for column in list(schema.references[table]):
        parent, parent_key = schema.lookup(table, column) or (main, key)
        is_shared = share_among(parent.distinct(parent_key), main.distinct(key)) >= MOST
        is_own_kind = names.is_named_after(column, parent) or (
            names.is_named_after(parent_key, parent) and name_key(column) == name_key(parent_key)
        )
        if (
            is_shared
            and not is_own_kind
            and not any(to[0] == parent.name for to in schema.references[main].values())
        ):
            del schema.references[table][column]


def _refer_to_given_key(schema: Schema, table: Table, given: dict[Table, Roles]) -> None:
    """A key that the user names is matched with the relation that holds most of its values."""
    key = column_with(given[table], "key")
    if key is None or any(
        to[0] == table.name for t in schema.references.values() for to in t.values()
    ):
        return
    shares = {
        (child, column): share_among(child.distinct(column), table.distinct(key))
        for child, told in given.items()
        for column, role in told.items()
        if role in ("relation", "group", "label") and child is not table
    }
    if shares and max(shares.values()) > 0:
        child, column = max(shares, key=shares.__getitem__)
        schema.references.setdefault(child, {})[column] = table.name, key


def _link_ids(links: dict[Table, Roles]) -> pa.Array | None:
    """Some of the ids that links start from; None if there are no links."""
    named = {t: ends[0] for t, roles in links.items() if (ends := link_ends(roles))}
    samples = [t.sample(end).unique() for t, end in named.items() if t.matrix_height is None]
    return pa.chunked_array(samples, pa.string()).unique() if named else None
