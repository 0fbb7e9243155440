"""Which columns refer to which tables: as declared, as the user's keys imply, or by evidence."""

from collections.abc import Collection

from metriclab.reading.content import are_numbers
from metriclab.reading.schema import names
from metriclab.reading.schema.keys import MOST, own_key, refers
from metriclab.reading.table import References, Roles, Table, column_with, name_key, share_among

_COLUMNS_SEARCHED = 60


def find_references(
    main: Table, main_key: str | None, sides: list[Table], given: dict[Table, Roles]
) -> dict[Table, References]:
    """Guessed references lead only to `sides`; those to the entities are found with the roles."""
    keys = {table: column_with(given[table], "key") or own_key(table) for table in sides}
    parents = {
        table: key
        for table, key in keys.items()
        if key and len(table.columns) > 1 and given[table].get(key) != "id"
        # The film_id of film_category is not its own.
        if names.is_named_after(key, table) or not names.is_named_after(key, main)
    }
    found = {main: _declared(main, [main, *sides]) or _guessed(main, main_key, parents)}
    # A column of the entities' ids also matches the key of any table with more about them.
    twins = {
        table
        for table, key in parents.items()
        if main_key
        and not main.has_schema
        and not _is_referred_to(table, found)
        and share_among(table.distinct(key), main.distinct(main_key)) >= MOST
    }
    for table in sides:
        own = column_with(table.roles, "id")
        found[table] = _declared(table, [main, *sides]) or _guessed(table, own, parents, twins)
    for table in sides:
        if (key := column_with(given[table], "key")) and not _is_referred_to(table, found):
            _refer_to_given_key(table, key, given, found)
    return found


def _declared(table: Table, tables: list[Table]) -> References:
    """With each key spelled as in its table."""
    by_name = {other.name: other for other in tables}
    return {
        column: (name, (name in by_name and by_name[name].named(name_key(key))) or key)
        for column, (name, key) in table.references.items()
    }


def _guessed(
    table: Table, own: str | None, parents: dict[Table, str], twins: Collection[Table] = ()
) -> References:
    found: References = {}
    columns = [
        c for c in list(table.columns)[:_COLUMNS_SEARCHED] if c != own and not table.is_vector(c)
    ]
    for column in () if table.has_schema else columns:
        could_be_key = names.ID.search(column) or not are_numbers(table, column)
        for parent, key in parents.items():
            is_same = table.has_header and name_key(column) == name_key(key) != "id"
            is_named = names.is_named_after(column, parent) or (is_same and parent not in twins)
            is_open = could_be_key and parent not in twins and column not in found
            if parent is table or not (is_named or is_open):
                continue
            if refers(table.distinct(column), parent.distinct(key), is_named):
                found[column] = parent.name, key
    return found


def _is_referred_to(table: Table, found: dict[Table, References]) -> bool:
    return any(name == table.name for own in found.values() for name, _ in own.values())


def _refer_to_given_key(
    table: Table, key: str, given: dict[Table, Roles], found: dict[Table, References]
) -> None:
    """A key that the user names is matched with the relation that holds most of its values."""
    shares = {
        (child, column): share_among(child.distinct(column), table.distinct(key))
        for child, told in given.items()
        for column, role in told.items()
        if role in ("relation", "group", "label") and child is not table
    }
    if shares and max(shares.values()) > 0:
        child, column = max(shares, key=shares.__getitem__)
        found.setdefault(child, {})[column] = table.name, key
