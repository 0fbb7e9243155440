"""Tables that show by themselves that they list links or memberships."""

from dataclasses import replace
from itertools import zip_longest

import pyarrow.compute as pc

from metriclab.reading.content import are_measured, are_numbers, are_whole, content
from metriclab.reading.schema import names
from metriclab.reading.table import Roles, Table, name_key, share_among, share_matching

_MOST_KINDS = 50  # of link, in a column whose name only hints at them
_TIME_STAMP = r"^\d{9}"
_DIRECTIONS = {"directed", "undirected", "mutual"}  # Gephi's "Type"


def evident_link_roles(table: Table, alone: bool) -> Roles:
    """The roles of its ends and details; nothing for any other table."""
    declared = {column: role for column, role in table.roles.items() if role != "index"}
    if {"target", "group"} & set(declared.values()):
        return with_details(table, declared)
    if names.has_own_name(table) or table.references or "label" in declared.values():
        return {}
    columns = [column for column in table.columns if table.roles.get(column) != "index"]
    is_narrow = len(columns) <= 4 and not table.named("id", *names.LABELS)
    for pair in names.LINK_ENDS + names.POSSIBLE_LINK_ENDS * is_narrow:
        source, target = (table.named(end, f"{end}id") for end in pair)
        if source and target and not are_measured(table, source):
            roles = with_details(table, {source: "source", target: "target"})
            is_named = pair == names.LINK_ENDS[0] and columns[:2] == [source, target]
            if len(columns) - len(roles) < 2 + is_named or _overlap(table, source, target):
                return roles
    if table.has_header and _start_with_ends(table, columns, is_narrow):
        return with_details(table, {columns[0]: "source", columns[1]: "target"})
    member, group = table.named("id"), table.named("group")
    if member and group and not alone:
        roles = with_details(table, {member: "id", group: "group"})
        # Two columns and a row for each id are as likely to be the entities and their classes.
        is_plain = len(roles) == len(columns) and not table.named(*names.LABELS)
        if name_key(table.name) == "memberships" or (
            is_plain and (len(roles) > 2 or not table.is_distinct(member))
        ):
            return roles
    if not table.has_header and 3 <= len(columns) <= 5 and _are_contacts(table, *columns[:3]):
        return {columns[1]: "source", columns[2]: "target"}
    if 2 <= len(columns) <= 3 + (not table.has_header) and not table.named("id", *names.LABELS):
        return _by_values(table, columns)
    return {}


def with_stated_direction(table: Table) -> Table:
    column = table.named("type") if table.named("source") else None
    kinds = {kind.lower() for kind in table.distinct(column)[:9].to_pylist()} if column else set()
    is_stated = len(kinds) == 1 and kinds < _DIRECTIONS
    return replace(table, directed="directed" in kinds) if is_stated else table


def with_details(table: Table, roles: Roles) -> Roles:
    """Add the columns that name each row's relation and give its weight."""
    roles, is_links = dict(roles), "target" in roles.values()
    for role, keys in names.LINK_DETAILS.items():
        for column in filter(None, map(table.named, keys)):
            is_free = column not in roles and role not in roles.values()
            if is_free and (_names_relations(table, column) if role == "relation" else is_links):
                roles[column] = role
    # Without a telling name, a column counts by its place: between the ends, or next after them.
    order = [roles.get(column) for column in table.columns][:3]
    if order == ["source", None, "target"] or (
        order == ["source", "target", None] and not table.has_header
    ):
        column = list(table.columns)[order.index(None)]
        if not are_numbers(table, column):
            if "relation" not in roles.values() and _names_relations(table, column):
                roles[column] = "relation"
        elif not table.has_header and not share_matching(table.sample(column), _TIME_STAMP):
            roles[column] = "weight"
    return roles


def _by_values(table: Table, columns: list[str]) -> Roles:
    """Two columns that draw on one set of names. Numbers count only in a file without a header,
    or one that is named as links."""
    first, second, *rest = columns
    if any(map(table.is_vector, columns)) or not len(table):
        return {}
    is_words = not are_numbers(table, first)
    is_named = bool(names.LINK_TABLE.search(table.name))
    if rest and not are_numbers(table, second) and _overlap(table, first, rest[0]):
        is_between = len(table.distinct(second)) < len(table) and not _overlap(table, first, second)
        if is_between and (is_words or (not table.has_header and are_whole(table, first))):
            return {first: "source", second: "relation", rest[0]: "target"}
    if is_words:
        is_links = _overlap(table, first, second) * len(table.distinct(second)) > 2 - 2 * is_named
    elif not (are_whole(table, first) and are_whole(table, second)):
        is_links = False
    elif table.has_header:  # as in MovieLens' links.csv, a key may only stand beside other keys
        least = 0.5 if table.is_distinct(first) else 0.1
        is_links = is_named and _mutual(table, first, second) > least
    else:
        least = 0.3 if len(table) > 100 else 0.5
        is_links = is_named or not rest or _mutual(table, first, second) > least
    return with_details(table, {first: "source", second: "target"}) if is_links else {}


def _start_with_ends(table: Table, columns: list[str], is_narrow: bool) -> bool:
    """As with source_page and target_page, user_1 and user_2, or one title twice."""
    if len(columns) < 2 or table.named("id", *names.LABELS):
        return False
    if len(table.first_row) > 1 and table.first_row[0] == table.first_row[1] != "":
        return True
    first, second = map(names.words, columns[:2])
    pair, *more = [(a, b) for a, b in zip_longest(first, second) if a != b] or [("", "")]
    if more or pair not in (names.END_WORDS if is_narrow else names.LINK_ENDS):
        return False
    is_words = content(table, columns[0]) == "words"
    return bool({"id", "user", *names.ANY_ENTITY} & set(first)) or (
        is_words and _mutual(table, *columns[:2]) > 0.1
    )


def _are_contacts(table: Table, time: str, first: str, second: str) -> bool:
    """A time, then two of many numbered people, who unlike two measures are never the same."""
    if len(table) < 200 or not all(are_whole(table, column) for column in (time, first, second)):
        return False
    times, ones, others = (table.sample(column) for column in (time, first, second))
    is_apart = len(ones) == len(others) and not pc.any(pc.equal(ones, others)).as_py()
    ones, others = ones.unique(), others.unique()
    is_shared = len(ones) > 10 and share_among(ones, others) > 0.3 > share_among(times, ones)
    return is_apart and is_shared


def _names_relations(table: Table, column: str) -> bool:
    values = table.sample(column).unique()
    if len(values) > _MOST_KINDS:
        return not table.has_header or name_key(column) in names.LINK_DETAILS["relation"][:3]
    return not len(values) or not set(pc.utf8_lower(values).to_pylist()) <= _DIRECTIONS


def _mutual(table: Table, first: str, second: str) -> float:
    return min(_overlap(table, first, second), _overlap(table, second, first))


def _overlap(table: Table, first: str, second: str) -> float:
    """The share of the second column's values that the first has too."""
    return share_among(table.distinct(second), table.distinct(first))
