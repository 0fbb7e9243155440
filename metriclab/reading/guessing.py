"""Guess what each column is, from what the format declares, its name and its values."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.reading.numbers import holds_numbers
from metriclab.reading.table import Table, name_key

Roles = dict[str, str]

_OWN_TABLES = ("entities", "tasks")
_LABELS = ("label", "class", "target")
_LIKELY_LABELS = ("y", "classlabel", "outcome", "category", "species")
_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("source", "destination"),
    ("fromnode", "tonode"),
    ("node1", "node2"),
    ("head", "tail"),
    ("subject", "object"),
)
_LINK_DETAILS = {
    "relation": ("relation", "relationship", "predicate", "interaction", "kind", "type", "label"),
    "weight": ("weight", "strength", "count", "value"),
}
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(index|idx|row|unnamed: 0|__index_level_0__)$)"
    r"|[a-z]I[Dd]$"
)
_ID_NAME_IF_DISTINCT = re.compile(r"(id|key|code|no|nr|number|#|^column 1)\.?$", re.IGNORECASE)
_NAME_NAME = re.compile(r"(name|^title)$", re.IGNORECASE)
_MOST_CLASSES = 50
_FEWEST_ROWS_FOR_PATTERNS = 20  # in fewer, a feature is often distinct or consecutive by chance
_COLUMNS_SEARCHED = 30


def has_own_name(table: Table) -> bool:
    """Whether it is named as in the project's own format, where features need no guessing."""
    return name_key(table.name) in _OWN_TABLES


def entity_score(table: Table, tables: list[Table]) -> tuple[int, ...]:
    """How much a table looks like the list of entities; the larger, the more."""
    parents = [name_key(parent) for other in tables for parent, _ in other.references.values()]
    return (
        has_own_name(table),
        len(table) > 0,
        any(_is_distinct(table, column) for column in list(table.columns)[:2])
        or len(table.columns) > 4,
        len(table.columns) > 2 and _named(table, _LABELS) is not None,
        parents.count(name_key(table.name)),
        len(table.columns),
        _named(table, _LABELS) is not None,
    )


def evident_link_roles(table: Table, alone: bool) -> Roles:
    """The roles in a table that plainly lists links or memberships; else nothing."""
    if has_own_name(table):
        return {}
    if {"target", "group"} & set(table.roles.values()):
        return _with_details(table, table.roles)
    if table.references:
        return {}
    for source_name, target_name in _ENDS:
        source, target = (_named(table, (end, f"{end}id")) for end in (source_name, target_name))
        if source and target:
            roles = _with_details(table, {source: "source", target: "target"})
            if len(table.columns) - len(roles) < 2 or _overlap(table, source, target):
                return roles
    member, group = _named(table, ("id",)), _named(table, ("group",))
    if member and group and not alone:
        roles = _with_details(table, {member: "id", group: "group"})
        # Two columns and a row for each id are as likely to be the entities and their classes.
        is_plain = len(roles) == len(table.columns) and _named(table, _LABELS) is None
        if name_key(table.name) == "memberships" or (
            is_plain and (len(roles) > 2 or not len(table) or not _is_distinct(table, member))
        ):
            return {column: role for column, role in roles.items() if role != "weight"}
    if len(table.columns) in (2, 3) and _named(table, ("id", *_LABELS)) is None:
        first, second, *_ = table.columns
        cells = table.sample(first)
        fractional = pc.any(pc.match_substring_regex(cells, r"^-?\d*[.,]\d+$")).as_py()
        could_be_ids = not holds_numbers(cells) if table.has_header else not fractional
        if could_be_ids and _overlap(table, first, second) > 2:
            return _with_details(table, {first: "source", second: "target"})
    return {}


def side_table_roles(table: Table, entities: Table, roles: Roles, tables: list[Table]) -> Roles:
    """The roles in any other table, from which of its columns hold the entities' ids."""
    id_column = column_with(roles, "id")
    if table.references:
        parent = name_key(entities.name)
        ends = [c for c in table.columns if name_key(table.references.get(c, ("",))[0]) == parent]
        groups = [column for column in table.references if column not in ends]
    elif id_column:
        ids, first_two = entities.text(id_column), list(table.columns)[:2]
        others = [other for other in tables if other not in (table, entities, *entities.parts)]
        ends = [
            column
            for column in first_two
            if _share_among(table.sample(column), ids) > 0.8
            and name_key(column) not in _LABELS
            and (column == id_column or not _names_another_table(column, others))
        ]
        groups = []
    else:
        return {}
    if not ends:
        return {}
    label = _named(table, _LABELS)
    if label and len(ends) == 1:
        return {} if "label" in roles.values() else {ends[0]: "id", label: "label"}
    is_attribute_table = len(table.columns) > 2 and _is_distinct(table, ends[0]) and not groups
    if len(ends) > 1 and (table.references or name_key(ends[0]) != "id"):
        return _with_details(table, {ends[0]: "source", ends[1]: "target"})
    found = _with_details(table, {ends[0]: "id"} | dict.fromkeys(groups[:1], "group"))
    rest = [column for column in table.columns if column not in found and column not in table.roles]
    if not groups:
        if len(rest) != 1 or is_attribute_table:
            return {}
        found[rest[0]] = "group"
    return {column: role for column, role in found.items() if role != "weight"}


def entity_roles(table: Table, given: Roles, link_ids: pa.ChunkedArray | None) -> Roles:
    """Every column's role but a label that has no telling name. `given` is never overruled."""
    roles = dict(given)

    def assign(role: str, column: str | None) -> None:
        if column is not None and role not in roles.values():
            roles.setdefault(column, role)

    own = has_own_name(table)
    for column, role in table.roles.items():
        if role == "id":
            assign(role, column)
    assign("id", _named(table, ("id",)))
    assign("name", _named(table, ("name", "title")))
    label = _named(table, _LABELS)
    # Graph programs call a node's name its label.
    assign("name" if label and not own and _reads_as_names(table, label) else "label", label)
    if link_ids is None and "relation" not in given.values():
        assign("task", _named(table, ("task",)))
        assign("task", column_with(table.roles, "task"))
    if "id" not in roles.values() and not (own and "task" in roles.values()):
        free = [c for c in table.columns if c not in given and roles.get(c, "name") == "name"]
        if id_column := _likely_id(table, free[:_COLUMNS_SEARCHED], link_ids):
            roles[id_column] = "id"
    for column in table.columns:
        if column not in roles:
            role = _other_role(table, column, own)
            is_taken = role == "name" and role in roles.values()
            is_lost = role in ("relation", "link") and "task" in roles.values()
            roles[column] = "ignore" if is_taken or is_lost else role
    return {column: roles[column] for column in table.columns}


def likely_label(table: Table, roles: Roles) -> str | None:
    """A column with a label's name; else the last one, or the last of words, with few values."""
    features = [column for column, role in roles.items() if role == "feature"]
    if has_own_name(table) or not features:
        return None
    if (named := _named(table, _LIKELY_LABELS)) in features:
        return named
    words = (c for c in features[::-1][:_COLUMNS_SEARCHED] if not holds_numbers(table.sample(c)))
    for column in (features[-1], *words):
        count = pc.count_distinct(table.text(column)).as_py()
        if 2 <= count <= min(_MOST_CLASSES, max(2, len(table) / 2)):
            return column
    return None


def column_with(roles: Roles, role: str) -> str | None:
    return next((column for column in roles if roles[column] == role), None)


def _likely_id(table: Table, columns: list[str], link_ids: pa.ChunkedArray | None) -> str | None:
    if link_ids is not None:
        shares = {column: _share_among(link_ids, table.text(column)) for column in columns}
        best = max(shares, key=lambda c: (shares[c], _looks_like_id(table, c)), default=None)
        if best is not None and shares[best] > 0.5 and _is_distinct(table, best, share=0.9):
            return best
    for column in columns:
        if _looks_like_id(table, column) and _is_distinct(table, column):
            return column
    first = next(iter(table.columns))
    is_words = first in columns and not holds_numbers(table.sample(first))
    return first if is_words and _is_distinct(table, first) else None


def _other_role(table: Table, column: str, own: bool) -> str:
    if column in table.references:
        return (
            "link" if name_key(table.references[column][0]) == name_key(table.name) else "relation"
        )
    is_unnamed = table.has_header and re.fullmatch(r"column \d+|Unnamed: \d+", column)
    if column in table.roles or is_unnamed or name_key(column) in ("id", "name", "title"):
        return "ignore"
    if _is_prose(table, column) and not _NAME_NAME.search(column):
        return "text"
    if own:
        return "feature"
    if _looks_like_id(table, column):
        return "ignore" if _is_distinct(table, column, share=0.9) else "relation"
    if _NAME_NAME.search(column) and not holds_numbers(table.sample(column)):
        return "name" if _is_distinct(table, column, share=0.5) else "relation"
    return "name" if _reads_as_names(table, column) else "feature"


def _looks_like_id(table: Table, column: str) -> bool:
    if _ID_NAME.search(column):
        return True
    if column != next(iter(table.columns)) and not _ID_NAME_IF_DISTINCT.search(column):
        return False
    cells = table.sample(column)
    is_whole = pc.all(pc.match_substring_regex(cells, r"^\d{1,18}$")).as_py()
    if _ID_NAME_IF_DISTINCT.search(column):
        return (is_whole or not holds_numbers(cells)) and _is_distinct(table, column)
    if not is_whole or len(cells) < _FEWEST_ROWS_FOR_PATTERNS:
        return False
    return bool((np.diff(np.sort(cells.cast(pa.int64()).to_numpy())) == 1).all())


def _is_prose(table: Table, column: str) -> bool:
    cells = table.sample(column)
    if not len(cells) or holds_numbers(cells):
        return False
    words = pc.mean(pc.count_substring_regex(cells, r"\pL{2,}")).as_py()
    return words >= 4 and len(cells.unique()) > min(_MOST_CLASSES, len(cells) / 2)


def _reads_as_names(table: Table, column: str) -> bool:
    return (
        len(table) >= _FEWEST_ROWS_FOR_PATTERNS
        and not holds_numbers(table.sample(column))
        and _is_distinct(table, column, share=0.9)
    )


def _with_details(table: Table, roles: Roles) -> Roles:
    roles = dict(roles)
    for role, names in _LINK_DETAILS.items():
        for column in filter(None, (_named(table, (name,)) for name in names)):
            # Gephi's "Type" gives the direction, not the relation.
            values = set(pc.utf8_lower(table.sample(column).unique()).to_pylist())
            is_direction = bool(values) and values <= {"directed", "undirected"}
            if column not in roles and role not in roles.values() and not is_direction:
                roles[column] = role
    if not table.has_header and len(table.columns) == 3 and "target" in roles.values():
        third = list(table.columns)[2]
        roles.setdefault(third, "weight" if holds_numbers(table.sample(third)) else "relation")
    return roles


def _named(table: Table, names: tuple[str, ...]) -> str | None:
    """The column that has the earliest of these names."""
    return next((table.column_by_key[name] for name in names if name in table.column_by_key), None)


def _names_another_table(column: str, tables: list[Table]) -> bool:
    """As actor_id does actors."""
    stem = name_key(column).removesuffix("id")
    return any(name_key(table.name) in (stem, f"{stem}s", f"{stem}es") for table in tables)


def _is_distinct(table: Table, column: str, share: float = 1.0) -> bool:
    return pc.count_distinct(table.text(column)).as_py() >= share * len(table)


def _share_among(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> float:
    distinct = cells.unique()
    return len(values.filter(pc.is_in(values, distinct)).unique()) / max(1, len(distinct))


def _overlap(table: Table, first: str, second: str) -> int:
    return len(set(table.sample(first).to_pylist()) & set(table.sample(second).to_pylist()))
