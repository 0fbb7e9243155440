"""Which column holds the classes, when none is called label, class or target."""

import re

from metriclab.reading.content import are_measured, are_numbers, content
from metriclab.reading.doubt import Choice, Doubt
from metriclab.reading.schema import names
from metriclab.reading.schema.columns import MOST_CLASSES
from metriclab.reading.schema.keys import are_numbered
from metriclab.reading.table import References, Roles, Table, is_filled, name_key, share_among

_COLUMNS_SEARCHED = 30  # at each end
_FEW_NUMBERS = 10  # more are a quantity, unless they are numbered as codes are


def named_label(table: Table, roles: Roles, references: References) -> str | None:
    """A column with a telling name. `roles` holds the columns whose role may still change."""
    stems = _stems(roles, references)
    for key in (*names.LIKELY_LABELS, *("value",) * table.is_graph):
        # With many values, y is a quantity to be binned, unless it stands beside x.
        is_sure = key in ("outcome", "category", "species") or (key == "y" and "x" not in stems)
        if key in stems and (is_sure or _has_classes(table, stems[key])):
            return stems[key]
    return None


def likely_label(table: Table, roles: Roles, references: References) -> str | None:
    """The last column, or else one with a hint in its name, or of words; unless others are as
    likely."""
    columns = [column for column, role in roles.items() if role in ("feature", "category")]
    searched = dict.fromkeys(columns[:_COLUMNS_SEARCHED] + columns[-_COLUMNS_SEARCHED:])
    few = {c: len(table.distinct(c)) for c in searched if _has_classes(table, c)}
    words = [c for c in reversed(few) if c in table.words or not are_numbers(table, c)]
    codes = [c for c in few if c in words or not table.has_header or _are_codes(table, c)]
    hinted = [column for column in reversed(few) if names.hints_at_label(column)]
    likely = [c for c in hinted if c in words] or hinted + words
    first, last = columns[:1], columns[-1:]
    is_series = len(columns) > 2 and len({re.sub(r"\d+", "0", c) for c in columns[-3:]}) == 1
    if table.is_graph:  # its attributes come in no order
        candidates = likely or codes
    elif not codes or codes[-1:] != last or (is_series and table.has_header):
        candidates = likely or [c for c in first if c in few and not table.has_header]
    else:
        size, is_bare = few[last[0]], not (table.has_header or words)
        # Tables also put the label first; and a last column of several numbers may be a count.
        rivals = [c for c in first if few.get(c, size) < size and (few[c] == 2 or is_bare)]
        rivals += [] if last[0] in words or size == 2 else hinted + words
        # The last of several yes-or-no columns is just one of them.
        before = [c for c in columns[-2:-1] if few.get(c) == size == 2 and table.has_header]
        rivals += [c for c in before if share_among(*map(table.distinct, (c, *last))) == 1]
        candidates = [c for c in last + first if c in hinted and c in last + rivals][:1]
        candidates = candidates or last + rivals
    stems = _stems(roles, references)
    keys = [stems[k] for k in (*names.LABELS, *names.KINDS) if stems.get(k) in references]
    if len(choices := dict.fromkeys(keys + candidates)) < 2:
        return next(iter(choices), None)
    raise Doubt(
        f"{table.origin} has no column called label, and several could hold the classes. "
        "Which is it?",
        [Choice(c, {"roles": {c: "label"}}, table, [c]) for c in choices | dict.fromkeys(few)],
        "If there are no classes, give labelled=False, or --no-label.",
    )


def _stems(roles: Roles, references: References) -> dict[str, str]:
    """The columns that could be the label, by name: genre_id as genre."""
    keys = {names.stem(c): c for c in roles if roles[c] == "relation" and c in references}
    return keys | {name_key(c): c for c in roles if roles[c] in ("feature", "category")}


def _has_classes(table: Table, column: str) -> bool:
    """A few values, which repeat."""
    if content(table, column) not in ("numbers", "words") or are_measured(table, column):
        return False
    filled = int(is_filled(table.text(column)).sum())
    most = (
        filled if names.hints_at_label(column) and not are_numbers(table, column) else MOST_CLASSES
    )
    return 2 <= len(table.distinct(column)) <= min(most, max(2, filled / 2))


def _are_codes(table: Table, column: str) -> bool:
    values = table.distinct(column)
    return len(values) <= _FEW_NUMBERS or are_numbered(values)
