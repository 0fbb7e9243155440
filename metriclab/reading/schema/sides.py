"""The roles in the other tables, from how their columns refer to the entities."""

from metriclab.phrases import quoted
from metriclab.reading.content import are_numbers, are_whole, content
from metriclab.reading.doubt import Choice, Doubt
from metriclab.reading.numbers import has_words
from metriclab.reading.options import FEATURE_ROLES
from metriclab.reading.schema import names
from metriclab.reading.schema.columns import column_role
from metriclab.reading.schema.keys import MOST, own_key, refers, whole_numbers
from metriclab.reading.schema.links import with_details
from metriclab.reading.table import References, Roles, Table, column_with, name_key, share_among

_COLUMNS_SEARCHED = 6
_MOST_VALUES_ACROSS_GROUPS = 20


class Entities:
    """The entity table, as other tables may refer to it."""

    def __init__(self, table: Table, key: str | None, has_label: bool) -> None:
        self.table, self.key, self.has_label = table, key, has_label

    def side_roles(
        self, table: Table, references: References, is_parent: bool, is_told: bool
    ) -> Roles:
        """Links, memberships or more columns; nothing if the table does not refer to them.

        The key of a table that `is_parent` to another is its own. One that the user has given
        roles in raises no question.
        """
        ends = self._ends(table, references)
        if is_parent and not table.has_schema:
            ends = [end for end in ends if end != own_key(table)]
        if len(ends) > 1:
            return with_details(table, {ends[0]: "source", ends[1]: "target"})
        if not ends:
            if not is_parent and not is_told:
                self._ask_if_links(table, references)
            return {}
        (end,) = ends
        groups = [column for column in references if column != end]
        label = column_with(table.roles, "label") or table.named(*names.LABELS)
        if table.is_distinct(end) and (label or not groups):
            return self._more_columns(table, end, label, references)
        roles = with_details(table, {end: "id"} | dict.fromkeys(groups, "group"))
        rest = [c for c in table.columns if c not in table.roles and roles.get(c) != "id"]
        keys = [c for c in rest if names.ID.search(c) and not table.is_distinct(c)]
        rest = keys or [c for c in rest if c not in roles] or rest
        if not groups:
            if len(rest) != 1 or not _could_name_groups(table, rest[0]):
                return {}
            roles[rest[0]] = "group"
            if not is_told:
                self._ask_if_links(table, references, [end, rest[0]])
        return roles

    def across_modes(
        self, table: Table, roles: Roles, others: list[Table]
    ) -> tuple[Roles, References]:
        """Links whose one end is in another table of things are memberships of those."""
        ends = [column_with(roles, end) for end in ("source", "target")]
        if self.key is None or table.matrix_height is not None or not others:
            return roles, {}
        outside: References = {}
        for end in filter(None, ends):
            if end in table.references:
                outside |= {end: table.references[end]}
            elif not share_among(table.distinct(end), self.table.distinct(self.key)):
                for other in others:
                    key = own_key(other)
                    if key and share_among(table.distinct(end), other.distinct(key)) > MOST:
                        outside[end] = other.name, key
        outside = {end: to for end, to in outside.items() if to[0] != self.table.name}
        if len(outside) != 1:
            return {} if outside else roles, {}
        details = {column: role for column, role in roles.items() if role == "relation"}
        return details | {end: "group" if end in outside else "id" for end in ends if end}, outside

    def _ends(self, table: Table, references: References) -> list[str]:
        """The columns that hold the entities' ids."""
        if table.has_schema or self.key is None:
            return [column for column, (name, _) in references.items() if name == self.table.name]
        ids, ends = self.table.distinct(self.key), list[str]()
        for place, column in enumerate(table.columns):
            is_named = self._is_named_as_id(table, column)
            if column in references or table.is_vector(column) or name_key(column) in names.LABELS:
                continue
            if place >= _COLUMNS_SEARCHED and not is_named:
                continue
            is_named |= bool(ends and names.ANOTHER_ENTITY.search(name_key(column)))
            is_copy = ends and table.text(column).equals(table.text(ends[0]))
            if not is_copy and refers(table.distinct(column), ids, is_named):
                ends.append(column)
        return ends

    def _is_named_as_id(self, table: Table, column: str) -> bool:
        key = name_key(column)
        if names.is_named_after(column, self.table) or names.stem(column) in names.ANY_ENTITY:
            return True
        if not table.has_header or key == "id":
            if key not in ("id", "column1"):
                return False
            # Every table has an id of its own. It is the entities' if it repeats, if labels stand
            # beside it, or if it lists just them.
            has_labels = "label" in table.roles.values() or table.named(*names.LABELS)
            is_own = table.roles.get(column) == "id" and not table.is_graph
            is_whole = abs(len(table) - len(self.table)) <= len(self.table) / 20 and not is_own
            return bool(has_labels or is_whole or not table.is_distinct(column))
        return key == name_key(self.key or "") and table.roles.get(column) != "index"

    def _more_columns(
        self, table: Table, end: str, label: str | None, references: References
    ) -> Roles:
        rest = [column for column in table.columns if column != end]
        if len(rest) == 1 and names.LABEL_TABLE.search(table.name):
            label = rest[0]
        label = label or table.named(*names.LIKELY_LABELS[1:])
        is_copy = table.columns.keys() == self.table.columns.keys()
        # What metriclab wrote from the labels would give them away.
        if "dim_1" in rest or is_copy or (label and self.has_label):
            return {}
        is_pair = not label and len(rest) == 1 and content(table, rest[0]) == "words"
        if is_pair and column_role(table, rest[0], references) == "feature":
            return {end: "id", rest[0]: "group"}
        rest = [] if names.has_own_name(self.table) else rest
        roles = {column: column_role(table, column, references) for column in rest}
        roles = {column: role for column, role in roles.items() if role not in ("name", "link")}
        if roles and (name := table.named("name", "title")):
            roles[name] = "name"
        return roles | {end: "id"} | ({label: "label"} if label else {})

    def _ask_if_links(
        self, table: Table, references: References, pair: list[str] | None = None
    ) -> None:
        """Two columns of small numbers that both range over the ids may or may not be links."""
        columns = pair or [column for column in table.columns if column not in table.roles]
        if self.key is None or table.has_schema or references or len(columns) not in (2, 3):
            return
        first, second = columns[:2]
        if not pair and names.ID.search(first) and table.is_distinct(first):
            return
        if not all(self._ranges_over_ids(table, column) for column in columns[bool(pair) : 2]):
            return

        def choice(title: str, *roles: str) -> Choice:
            keys = (f"{table.name}.{column}" for column in (first, second))
            return Choice(title, {"roles": dict(zip(keys, roles, strict=True))}, table)

        raise Doubt(
            f"The numbers in {quoted(first)} and {quoted(second)} of {table.origin} could be ids "
            f"from {self.table.origin}, or only happen to overlap them. What does the table hold?",
            [
                choice("links", "source", "target"),
                choice("memberships of groups", "id", "group"),
                choice("nothing of use", "ignore", "ignore"),
            ],
        )

    def _ranges_over_ids(self, table: Table, column: str) -> bool:
        values, ids = table.distinct(column), self.table.distinct(self.key or "")
        if not are_whole(table, column) or share_among(values, ids) < 1 or len(values) < 5:
            return False
        return bool(whole_numbers(values).max() >= 0.8 * whole_numbers(ids).max())


def parent_roles(table: Table, key: str, references: References, through_groups: bool) -> Roles:
    """Its columns describe whatever refers to it. Its name says no more than its key."""
    roles = {}
    for column in table.columns:
        role = column_role(table, column, references)
        is_part = column in table.composites.get(key, ()) and column not in references
        is_name = role == "name" or names.NAME.search(column) or is_part
        is_constant = role != "relation" and len(table.distinct(column)) < min(2, len(table))
        # Across groups, words are summed up by the most frequent, which needs them to be few.
        is_many = len(table.distinct(column)) > _MOST_VALUES_ACROSS_GROUPS
        is_measure = role == "feature" and content(table, column) != "words"
        is_summed_up = role == "text" or is_measure or (role in FEATURE_ROLES and not is_many)
        # Nobody asked for this column, so a postcode among its numbers must not stop the reading.
        is_mixed = is_measure and are_numbers(table, column) and has_words(table.distinct(column))
        is_lost = is_mixed or role == "link" or (through_groups and not is_summed_up)
        roles[column] = "ignore" if is_name or is_constant or is_lost else role
    return roles | {key: "key"}


def _could_name_groups(table: Table, column: str) -> bool:
    is_words = content(table, column) == "words" and column_role(table, column, {}) != "text"
    return is_words or are_whole(table, column)
