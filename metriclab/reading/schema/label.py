"""Which column holds the classes, when none is called label, class or target."""

import re

from metriclab.reading.doubt import Choice, Doubt
from metriclab.reading.lists import list_kind
from metriclab.reading.numbers import holds_numbers
from metriclab.reading.schema import names
from metriclab.reading.schema.columns import MOST_CLASSES
from metriclab.reading.table import References, Roles, Table, name_key, share_matching
from metriclab.reading.times import time_kind

_COLUMNS_SEARCHED = 30  # at each end


def likely_label(table: Table, roles: Roles, references: References) -> str | None:
    """A column with a telling name; else the last, unless another is as likely.

    `roles` holds the columns whose role was guessed, and so may still change.
    """
    columns = [column for column, role in roles.items() if role in ("feature", "category")]
    if names.has_own_name(table) or not len(table):
        return None
    keys = [column for column, role in roles.items() if role == "relation" and column in references]
    stems = {names.stem(column): column for column in keys} | {name_key(c): c for c in columns}
    for key in (*names.LIKELY_LABELS, *("value",) * table.is_graph):
        # With many values, y is a quantity to be binned, unless it stands beside x.
        is_quantity = key == "outcome" or (key == "y" and "x" not in stems)
        if key in stems and (
            is_quantity or key in ("category", "species") or _has_classes(table, stems[key])
        ):
            return stems[key]

    searched = dict.fromkeys(columns[:_COLUMNS_SEARCHED] + columns[-_COLUMNS_SEARCHED:])
    few = [column for column in searched if _has_classes(table, column)]
    words = [c for c in few if c in table.words or not holds_numbers(table.sample(c))]
    kinds = [stems[key] for key in (*names.LABELS, *names.KINDS) if stems.get(key) in keys]
    if table.has_header and len(columns) > 2 and _are_a_series(*columns[-3:]):
        few = [column for column in few if column != columns[-1]]
    if table.is_graph:
        candidates = words or few
    elif few and few[-1] == columns[-1]:
        candidates = [few[-1], *(few[:1] if _rivals(table, columns[0], few, words) else ())]
    else:
        candidates = words[::-1] or (
            few[:1] if few[:1] == columns[:1] and not table.has_header else []
        )
    candidates = kinds + candidates
    named = [c for c in candidates if name_key(c) in names.POSSIBLE_LABELS and not kinds]
    if named or len(candidates) < 2:
        return next(iter(named + candidates), None)
    raise Doubt(
        f"{table.origin} has no column called label, and several could hold the classes. "
        "Which is it?",
        [Choice(c, {"roles": {c: "label"}}, table, [c]) for c in dict.fromkeys(candidates + few)],
        "If there are no classes, give labelled=False, or --no-label.",
    )


def _has_classes(table: Table, column: str) -> bool:
    if table.is_vector(column):
        return False
    values, cells = table.distinct(column), table.sample(column)
    if not 2 <= len(values) <= min(MOST_CLASSES, max(2, len(table) / 2)):
        return False
    is_measured = share_matching(values, r"^-?\d*[.,]\d*[1-9]") > 0
    return not (is_measured or time_kind(cells) or list_kind(table, column))


def _rivals(table: Table, first: str, few: list[str], words: list[str]) -> bool:
    """Tables also put the label first. It rivals the last column if it looks more like one."""
    if (
        first != few[0]
        or len(few) < 2
        or (few[-1] in words and few[-1] == words[0] and len(few) > 2)
    ):
        return False
    sizes = [len(table.distinct(column)) for column in (first, few[-1])]
    is_smaller = sizes[0] < sizes[1] and (sizes[0] == 2 or not (table.has_header or words))
    return is_smaller or (words == [first] and sizes[1] > 2)


def _are_a_series(*titles: str) -> bool:
    """As word_1, word_2 and word_3 are, of which the last is no more a label than the others."""
    return len({re.sub(r"\d+", "0", title) for title in titles}) == 1
