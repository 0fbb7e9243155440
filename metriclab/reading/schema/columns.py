"""The role of each column in a table that describes things."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.reading.lists import list_kind
from metriclab.reading.numbers import holds_numbers
from metriclab.reading.options import FEATURE_ROLES
from metriclab.reading.schema import names
from metriclab.reading.schema.keys import is_beyond_chance, whole_numbers
from metriclab.reading.schema.links import are_whole
from metriclab.reading.table import References, Roles, Table, column_with, name_key, share_among
from metriclab.reading.times import time_kind

MOST_CLASSES = 50
_FEWEST_ROWS_FOR_PATTERNS = 20  # in fewer, a feature is often distinct or consecutive by chance
_COLUMNS_SEARCHED = 30
_WORDS_OF_PROSE = 4


def id_column(table: Table, given: Roles, link_ids: pa.Array | None) -> str | None:
    """The declared key; else the column that the links use; else one that looks like ids."""
    if found := column_with(given, "id"):
        return found
    declared, named = column_with(table.roles, "id"), table.named("id")
    if declared and declared not in given:
        return declared
    named = None if named in given else named
    if names.has_own_name(table) and (named or table.named("task")):
        return named
    labels = {table.named(key) for key in (*names.LABELS, "task") if link_ids is None}
    columns = list(table.columns)
    searched = dict.fromkeys(columns[:_COLUMNS_SEARCHED] + columns[-3:])
    free = [c for c in searched if c not in given and c not in labels and not table.is_vector(c)]
    if link_ids is not None:
        shares = {
            c: share_among(link_ids, table.distinct(c)) for c in free if table.is_distinct(c, 0.9)
        }
        ranks = {
            c: (share + (c == named) / 5, _looks_like_id(table, c)) for c, share in shares.items()
        }
        best = max(ranks, key=ranks.__getitem__, default=None)
        if best is not None and shares[best] > 0.5:
            return best
    if named:
        return named
    for column in free:
        if (
            column not in table.references
            and _looks_like_id(table, column)
            and table.is_distinct(column)
        ):
            return column
    first = columns[0]
    return (
        first if first in free and table.is_distinct(first) and _holds_names(table, first) else None
    )


def entity_roles(table: Table, given: Roles, references: References, has_links: bool) -> Roles:
    """Every column's role but a label that has no telling name. `given` holds the id, if any."""
    roles = dict(given)

    def assign(role: str, column: str | None) -> None:
        if column is not None and role not in roles.values():
            roles.setdefault(column, role)

    assign("name", table.named("name", "title"))
    assign("label", column_with(table.roles, "label"))
    for label in filter(None, map(table.named, names.LABELS)):
        assign("name" if _is_caption(table, label, has_links) else "label", label)
    if not has_links and not {"relation", "link"} & set(given.values()):
        assign("task", table.named("task"))
        assign("task", column_with(table.roles, "task"))
    drawing = _drawing_columns(table) if table.is_graph or has_links else set()
    for column in table.columns:
        if column in roles:
            continue
        role = "ignore" if column in drawing else column_role(table, column, references)
        if role in ("relation", "name", "ignore") or names.ANOTHER_ENTITY.search(name_key(column)):
            role = "link" if _points_at_own_rows(table, column, roles) else role
        if role == "name" and role in roles.values():
            role = (
                "text" if _words(table, column) >= 2 and not names.NAME.search(column) else "ignore"
            )
        if role in ("relation", "link") and "task" in roles.values():
            role = "feature" if names.has_own_name(table) or list_kind(table, column) else "ignore"
        roles[column] = role
    # Headlines and their classes: the title is all that there is to learn from.
    name, used = (
        column_with(roles, "name"),
        {*FEATURE_ROLES, "relation", "link"} & {*roles.values()},
    )
    if name and name not in given and not used and _words(table, name) >= _WORDS_OF_PROSE:
        roles[name] = "text"
    return {column: roles[column] for column in table.columns}


def column_role(table: Table, column: str, references: References) -> str:
    """What a column is if it is not the id, the label or the task."""
    if column in references:
        return "link" if references[column][0] == table.name else "relation"
    if column in table.roles:
        return "relation" if table.roles[column] == "relation" else "ignore"
    is_unnamed = table.has_header and re.fullmatch(r"column \d+|Unnamed: \d+", column)
    if is_unnamed or name_key(column) in ("id", "name") or _is_counter(table, column):
        return "ignore"
    if _looks_like_id(table, column) and not table.is_vector(column):
        return "ignore" if table.is_distinct(column, 0.9) else "relation"
    if not table.is_vector(column) and holds_numbers(table.sample(column)):
        return "category" if column in table.words and len(table.distinct(column)) else "feature"
    if kind := list_kind(table, column):
        return "feature" if kind == "vector" else "relation"
    if time_kind(table.sample(column)):
        return "feature"
    is_own, words = names.has_own_name(table), _words(table, column)
    if names.NAME.search(column) and (not is_own or name_key(column) == "title"):
        is_title = name_key(column) == "title" and words >= _WORDS_OF_PROSE
        if table.is_distinct(column, 0.5):
            return "text" if is_title else "name"
        return "feature" if name_key(column) == "title" else "relation"
    is_varied = len(table.distinct(column)) > min(MOST_CLASSES, len(table) / 2)
    is_names = len(table) >= _FEWEST_ROWS_FOR_PATTERNS and table.is_distinct(column, 0.9)
    if is_names and not is_own and words < _WORDS_OF_PROSE:
        return "name"
    return "text" if is_varied and words >= (2 if is_names else 3) else "feature"


def _looks_like_id(table: Table, column: str) -> bool:
    if names.ID.search(column):
        return True
    if names.has_own_name(table):
        return False
    if names.ID_IF_DISTINCT.search(column):
        is_fit = are_whole(table, column) or _holds_names(table, column)
        return is_fit and table.is_distinct(column)
    return column == next(iter(table.columns)) and _is_a_run(table, column, sort=True)


def _is_counter(table: Table, column: str) -> bool:
    """0, 1, 2 and so on down the rows. A single letter names a variable."""
    starts = len(table) >= _FEWEST_ROWS_FOR_PATTERNS and not table.is_vector(column)
    first = [str(cell) for cell in table.columns[column][:3].to_pylist()] if starts else []
    return (
        first in (["0", "1", "2"], ["1", "2", "3"]) and len(column) > 1 and _is_a_run(table, column)
    )


def _is_a_run(table: Table, column: str, sort: bool = False) -> bool:
    if len(table) < _FEWEST_ROWS_FOR_PATTERNS or not are_whole(table, column):
        return False
    numbers = whole_numbers(table.sample(column))
    return len(numbers) > 2 and bool((np.diff(np.sort(numbers) if sort else numbers) == 1).all())


def _holds_names(table: Table, column: str) -> bool:
    cells = table.sample(column)
    is_other = holds_numbers(cells) or time_kind(cells) or list_kind(table, column)
    return not is_other and _words(table, column) < _WORDS_OF_PROSE


def _words(table: Table, column: str) -> float:
    return (
        pc.mean(pc.count_substring_regex(table.sample(column)[:300], r"\S*\pL{2}\S*")).as_py()
        or 0.0
    )


def _is_caption(table: Table, column: str, has_links: bool) -> bool:
    """Graph programs call a node's name its label."""
    if names.has_own_name(table) or not table.is_distinct(column, 0.9):
        return False
    if table.is_graph and name_key(column) == "label":
        return True
    is_enough = len(table) >= _FEWEST_ROWS_FOR_PATTERNS or (has_links and len(table) > 5)
    return is_enough and not holds_numbers(table.sample(column))


def _drawing_columns(table: Table) -> set[str]:
    """Where and how a node is drawn. In a plain table, x and y may be measured, so they count
    only beside Gephi's Label or a colour."""
    keys = table.column_by_key
    has_position = all(k in keys and holds_numbers(table.sample(keys[k])) for k in "xy")
    has_colour = all(k in keys for k in "rgb")
    is_gephi = "Label" in table.columns and "Id" in table.columns
    is_drawn = has_position and (has_colour or is_gephi or "color" in keys)
    if names.has_own_name(table) or not (table.is_graph or is_drawn):
        return {column for column in table.columns if column == "_pos"}
    drawn = [*names.DRAWING, *names.DRAWING_BESIDE_POSITION * has_position, *"rgb" * has_colour]
    drawn += ["size"] * any(key in keys for key in drawn)
    return {keys[key] for key in drawn if key in keys}


def _points_at_own_rows(table: Table, column: str, roles: Roles) -> bool:
    """As manager_id does."""
    key = column_with(roles, "id")
    if key is None or table.has_schema or column in table.roles or table.is_vector(column):
        return False
    values, ids = table.distinct(column), table.distinct(key)
    if share_among(values, ids) < 1 or table.text(column).equals(table.text(key)):
        return False
    is_named = names.ANOTHER_ENTITY.search(name_key(column))
    is_key = names.ID.search(column) or name_key(column) == "reportsto"
    return bool(is_named and is_key) or (bool(is_named or is_key) and is_beyond_chance(values, ids))
