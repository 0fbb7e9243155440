"""The user's word on tables and columns: found by name, and checked."""

from collections.abc import Iterator, Mapping

from metriclab.errors import InputError
from metriclab.phrases import listing, quoted
from metriclab.reading.options import ROLES_FOR_MANY_COLUMNS, Options
from metriclab.reading.table import Roles, Table, column_with, name_key


def table_named(name: str, tables: list[Table]) -> Table:
    for same in (str, name_key):
        for table in tables:
            if same(name) in map(same, (table.name, table.origin, *table.aliases)):
                return table
    choices = listing([table.name for table in tables], most=20)
    raise InputError(f"There is no table {quoted(name)}. Choose the entities from {choices}.")


def check_tables_named(options: Options, tables: list[Table]) -> None:
    names = [table.name for table in tables if table.columns]
    for name, setting in (("separator", options.separator), ("header", options.header)):
        for key in setting if isinstance(setting, Mapping) else ():
            if key not in ("", *names) and not any(
                t.origin.split(", sheet")[0] == key for t in tables
            ):
                choices = listing(list(dict.fromkeys(names)), most=20)
                raise InputError(
                    f"There is no table {quoted(key)} to set the {name} of, only {choices}."
                )


def given_roles(
    roles: Mapping[str, str], tables: list[Table], main: Table | None, strict: bool = True
) -> dict[Table, Roles]:
    """Each key means one column: "column" of `main`, or "table.column". Exact names go first, so
    that genre.id is not taken for genre_id."""
    given: dict[Table, Roles] = {table: {} for table in tables}
    for key, role in roles.items():
        if meant := next(_meanings(str(key), tables, main), None):
            given[meant[0]][meant[1]] = role
        elif strict:
            table = main if main is not None else tables[0]
            raise InputError(
                f"There is no column {quoted(str(key))}. {table.origin} has "
                f"{listing(list(table.columns), most=20)}. For another table, write TABLE.COLUMN."
            )
    return given


def overruled(guessed: Roles, given: Roles) -> Roles:
    """A given role that only one column can have is taken from the column that had it."""
    taken = set(given.values()) - {"feature", "category", "text", "link", "ignore"}
    if not {"target", "group"} & {*guessed.values(), *given.values()}:
        taken.discard("relation")
    return {column: role for column, role in guessed.items() if role not in taken} | given


def checked(table: Table, roles: Roles, allowed: tuple[str, ...]) -> Roles:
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


def _meanings(key: str, tables: list[Table], main: Table | None) -> Iterator[tuple[Table, str]]:
    bare = [(main, key)] if main is not None else []
    qualified = [
        (table, key[len(name) + 1 :])
        for table in tables
        for name in (table.name, *table.aliases, *(part.name for part in table.parts))
        if key.lower().startswith(f"{name.lower()}.")
    ]
    yield from ((table, column) for table, column in bare + qualified if column in table.columns)
    for table, name in qualified + bare:
        if column := table.named(name_key(name)):
            yield table, column
