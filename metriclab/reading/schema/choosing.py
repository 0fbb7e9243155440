"""Fill in the schema, in the order in which its parts depend on one another."""

from collections.abc import Iterator

import pyarrow as pa

from metriclab.phrases import quoted
from metriclab.reading.options import ROLES, SIDE_ROLES, Options
from metriclab.reading.schema import names
from metriclab.reading.schema.arranging import arranged
from metriclab.reading.schema.columns import entity_roles, id_column
from metriclab.reading.schema.entities import entity_table
from metriclab.reading.schema.given import (
    check_tables_named,
    checked,
    given_roles,
    overruled,
    table_named,
)
from metriclab.reading.schema.label import likely_label, named_label
from metriclab.reading.schema.references import find_references
from metriclab.reading.schema.schema import Schema
from metriclab.reading.schema.sides import Entities, parent_roles
from metriclab.reading.table import Roles, Table, column_with, link_ends

Given = dict[Table, Roles]


def choose_schema(read: list[Table], options: Options) -> Schema:
    """Raises `Doubt` where a guess would be a toss-up."""
    roles, notes = arranged(read, options)
    check_tables_named(options, [*read, *roles])
    link_ids = _link_ids(roles)
    if options.entities is not None:
        main: Table | None = table_named(options.entities, list(roles))
    else:
        things = [table for table in roles if not roles[table]]
        main = entity_table(things, list(roles), link_ids, options.roles)
    if main is not None:
        used = {main.name, *(part.name for part in main.parts)}
        roles = {main: {}} | {table: roles[table] for table in roles if table.name not in used}
    tables = list(roles)
    given = given_roles(options.roles, tables, tables[0] if len(tables) == 1 else main)

    draft = Schema(main, roles, {})
    if main is not None:
        key = id_column(main, checked(main, given[main], ROLES), link_ids)
        sides = [table for table in draft.others if not roles[table]]
        draft.references.update(find_references(main, key, sides, given))
        _move_label_to_its_key(draft, main, given)
        fixed = given[main] | ({key: "id"} if key else {})
        roles[main] = entity_roles(main, fixed, draft.references[main], link_ids is not None)
        _place_other_tables(draft, main, sides, given)
        if link_ids is None and any(map(link_ends, roles.values())):  # they rule out tasks
            roles[main] = entity_roles(main, fixed, draft.references[main], has_links=True)
        notes += _settle_label(draft, main, given, options.labelled)
        if "task" not in roles[main].values():
            _follow_keys(draft, main, given)
    for table in draft.others:
        own = checked(table, overruled(roles[table], given[table]), SIDE_ROLES)
        roles[table] = dict.fromkeys(table.columns, "ignore") | own
    return Schema(main, roles, draft.references, tuple(notes))


def _move_label_to_its_key(draft: Schema, main: Table, given: Given) -> None:
    """genre.name as the label means genre_id, which as a relation would be the label again."""
    for lookup in draft.others:
        label = column_with(given[lookup], "label")
        keys = [
            (child, column)
            for child, references in draft.references.items()
            for column, (name, _) in references.items()
            if name == lookup.name and child is not lookup and column not in given[child]
        ]
        if label and keys and lookup.is_distinct(label):
            child, column = max(keys, key=lambda key: (key[0] is main, len(key[0])))
            given[child][column] = given[lookup].pop(label)


def _place_other_tables(draft: Schema, main: Table, sides: list[Table], given: Given) -> None:
    """Give roles to the tables that refer to the entities."""
    roles, references = draft.roles, draft.references
    has_label = any("label" in own.values() for own in (roles[main], *given.values()))
    entities = Entities(main, column_with(roles[main], "id"), has_label)
    parents = {name for name, _ in references[main].values()}
    others_parents = {name for table in sides for name, _ in references[table].values()}
    for table in draft.others:
        told = given[table]
        if table not in sides and "source" not in told.values():
            roles[table], references[table] = entities.across_modes(table, roles[table], sides)
        elif table in sides and table.name not in parents and "key" not in told.values():
            is_parent = table.name in others_parents
            roles[table] = entities.side_roles(table, references[table], is_parent, bool(told))
            entities.has_label |= "label" in roles[table].values()
        roles[table] = overruled(roles[table], told)


def _settle_label(draft: Schema, main: Table, given: Given, labelled: bool | None) -> list[str]:
    """Gives a note if the label is no more than a guess."""
    roles = draft.roles
    if labelled is False or any("label" in told.values() for told in given.values()):
        for table, own in roles.items():
            if (column := column_with(own, "label")) and column not in given[table]:
                own[column] = "ignore"
    elif not any("label" in own.values() for own in roles.values()):
        free = {column: role for column, role in roles[main].items() if column not in given[main]}
        if names.has_own_name(main) or not len(main):
            return []
        references = draft.references[main]
        label = named_label(main, free, references)
        if not label and (found := next(_class_junctions(draft, given), None)):
            roles[found[0]][found[1]] = "label"
        elif label:
            roles[main][label] = "label"
        elif label := likely_label(main, free, references):
            roles[main][label] = "label"
            return [
                f"No column is called label, so {quoted(label)} is a guess. If it is wrong, give "
                "another the role 'label', or say that there is none (labelled=False, --no-label)."
            ]
    return []


def _class_junctions(draft: Schema, given: Given) -> Iterator[tuple[Table, str]]:
    """As film_category, with one category_id for each film."""
    for table in draft.others:
        member, group = link_ends(draft.roles[table]) or ("", "")
        is_key = group in draft.references.get(table, {}) and not given[table]
        if is_key and names.stem(group) in ("category", *names.KINDS) and table.is_distinct(member):
            yield table, group


def _follow_keys(draft: Schema, main: Table, given: Given) -> None:
    """Give roles to the tables one and two steps away."""
    roles = draft.roles
    children = [table for table in roles if table is main or "id" in roles[table].values()]
    placed = {*children, *(table for table in roles if link_ends(roles[table]))}
    for is_last in (False, True):
        keys = [
            (found, role == "group")
            for child in children
            for column, role in roles[child].items()
            if role in ("relation", "group") and (found := draft.lookup(child, column))
        ]
        children = []
        for (parent, key), through_groups in keys:
            if parent in placed:
                continue
            references = draft.references.get(parent, {})
            guess = parent_roles(parent, key, references, through_groups)
            for column, (name, _) in references.items():
                if guess[column] == "relation" and (is_last or name == main.name):
                    guess[column] = "ignore"
            roles[parent] = overruled(guess, given[parent])
            placed.add(parent)
            children.append(parent)


def _link_ids(links: dict[Table, Roles]) -> pa.Array | None:
    """Some of the ids that links start from; None if there are no links."""
    named = {t: ends[0] for t, roles in links.items() if (ends := link_ends(roles))}
    samples = [t.sample(end).unique() for t, end in named.items() if t.matrix_height is None]
    return pa.chunked_array(samples, pa.string()).unique() if named else None
