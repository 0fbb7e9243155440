"""The role of each column in a table that describes things."""

import re
from itertools import chain

import numpy as np
import pyarrow as pa

from metriclab.reading.content import are_numbers, are_whole, content, words_each
from metriclab.reading.options import FEATURE_ROLES
from metriclab.reading.schema import names
from metriclab.reading.schema.keys import is_row_number, refers, whole_numbers
from metriclab.reading.table import (
    References,
    Roles,
    Table,
    column_with,
    name_key,
    share_among,
    share_matching,
)

MOST_CLASSES = 50
_FEWEST_ROWS_FOR_PATTERNS = 20  # in fewer, a feature is often distinct or consecutive by chance
_COLUMNS_SEARCHED = 30
_WORDS_OF_PROSE = 4
_NEVER_FEATURES = ("id", "name", "labelasread")  # the last stands in a corrected table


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
    free.sort(key=lambda column: is_row_number(table, column))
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
    keys = (c for c in free if c not in table.references and _looks_like_id(table, c))
    first = (c for c in columns[:1] if c in free and _holds_names(table, c))
    return next(filter(table.is_distinct, chain(keys, first)), None)


def entity_roles(table: Table, given: Roles, references: References, has_links: bool) -> Roles:
    """Every column's role but a label that has no telling name. `given` holds the id, if any."""
    roles = dict(given)

    def assign(role: str, column: str | None) -> None:
        if column is not None and role not in roles.values():
            roles.setdefault(column, role)

    assign("name", table.named("name", "title"))
    assign("label", column_with(table.roles, "label"))
    for label in filter(None, map(table.named, names.LABELS)):
        if table.roles.get(label) != "ignore":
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
            is_text = words_each(table, column) >= 2 and not names.NAME.search(column)
            role = "text" if is_text else "ignore"
        if role in ("relation", "link") and "task" in roles.values():
            role = "feature" if names.has_own_name(table) else "ignore"
        roles[column] = role
    # Headlines and their classes: the title is all that there is to learn from.
    name = column_with(roles, "name")
    used = {*FEATURE_ROLES, "relation", "link"} & {*roles.values()}
    if name and name not in given and not used and words_each(table, name) >= _WORDS_OF_PROSE:
        roles[name] = "text"
    return {column: roles[column] for column in table.columns}


def column_role(table: Table, column: str, references: References) -> str:
    """What a column is if it is not the id, the label or the task."""
    if column in references:
        return "link" if references[column][0] == table.name else "relation"
    if column in table.roles:
        return "relation" if table.roles[column] == "relation" else "ignore"
    is_unnamed = table.has_header and re.fullmatch(r"column \d+|Unnamed: \d+", column)
    if is_unnamed or name_key(column) in _NEVER_FEATURES or _is_counter(table, column):
        return "ignore"
    if _looks_like_id(table, column) and not table.is_vector(column):
        return "ignore" if table.is_distinct(column, 0.9) else "relation"
    if (kind := content(table, column)) != "words":
        is_code = kind == "numbers" and column in table.words and len(table.distinct(column))
        return "relation" if kind == "names" else "category" if is_code else "feature"
    is_own, words = names.has_own_name(table), words_each(table, column)
    is_title = name_key(column) == "title"
    if names.NAME.search(column) and (is_title or not is_own) and table.is_distinct(column, 0.5):
        return "text" if is_title and words >= _WORDS_OF_PROSE else "name"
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
        is_serial = share_matching(table.sample(column), r"^\d{6,}$") > 0.9  # a few may repeat
        return is_fit and table.is_distinct(column, 0.9 if is_serial else 1)
    return column == next(iter(table.columns)) and _is_a_run(table, column, sort=True)


def _is_counter(table: Table, column: str) -> bool:
    """0, 1, 2 and so on down the rows. A single letter names a variable."""
    start = [str(cell) for cell in table.columns[column][:2].to_pylist()]
    return start in (["0", "1"], ["1", "2"]) and len(column) > 1 and _is_a_run(table, column)


def _is_a_run(table: Table, column: str, sort: bool = False) -> bool:
    if len(table) < _FEWEST_ROWS_FOR_PATTERNS or not are_whole(table, column):
        return False
    numbers = whole_numbers(table.sample(column))
    return len(numbers) > 2 and bool((np.diff(np.sort(numbers) if sort else numbers) == 1).all())


def _holds_names(table: Table, column: str) -> bool:
    return content(table, column) == "words" and words_each(table, column) < _WORDS_OF_PROSE


def _is_caption(table: Table, column: str, has_links: bool) -> bool:
    """Graph programs call a node's name its label."""
    if names.has_own_name(table) or not table.is_distinct(column, 0.9):
        return False
    if table.is_graph and name_key(column) == "label":
        return True
    is_enough = len(table) >= _FEWEST_ROWS_FOR_PATTERNS or (has_links and len(table) > 5)
    return is_enough and not are_numbers(table, column)


def _drawing_columns(table: Table) -> set[str]:
    """Where and how a node is drawn. In a plain table, x and y may be measured, so they count
    only beside Gephi's Label or a colour."""
    keys = table.column_by_key
    has_position = all(k in keys and are_numbers(table, keys[k]) for k in "xy")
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
    hints = [names.ANOTHER_ENTITY.search(name_key(column)), names.ID.search(column)]
    is_among = share_among(values, ids) == 1 and not table.text(column).equals(table.text(key))
    return is_among and any(hints) and refers(values, ids, all(hints))
