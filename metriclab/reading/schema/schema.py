"""The schema: all that must be known to turn tables into a data set."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from metriclab.reading.options import FEATURE_ROLES
from metriclab.reading.table import References, Roles, Table, column_with, link_ends


@dataclass(frozen=True)
class Step:
    """A foreign key that is followed: `column` of `child` holds values of `key` of `parent`."""

    child: Table
    column: str
    parent: Table
    key: str
    before: "Step | None"  # the step that led to `child`
    prefix: str  # of the features that it brings


@dataclass(frozen=True)
class Schema:
    entities: Table | None  # None if there are only links
    roles: dict[Table, Roles]  # for every column of every table
    references: dict[Table, References]
    notes: tuple[str, ...] = ()

    @property
    def others(self) -> list[Table]:
        return [table for table in self.roles if table is not self.entities]

    @cached_property
    def steps(self) -> list[Step]:
        """From the entities and their memberships to other tables, and from those one further."""
        starts = [t for t in self.roles if t is self.entities or "id" in self.roles[t].values()]
        steps = [step for table in starts for step in self._steps_from(table, None)]
        steps += [then for step in steps for then in self._steps_from(step.parent, step)]
        uses = Counter(step.parent for step in steps)
        named: dict[Step | None, Step] = {}
        for step in steps:
            before = named.get(step.before)
            start = before.prefix if before else step.child.name
            route = step.column if step.child is self.entities else f"{start}.{step.column}"
            prefix = step.prefix if uses[step.parent] == 1 else route
            named[step] = replace(step, before=before, prefix=prefix)
        return list(named.values())

    @property
    def class_lookups(self) -> dict[Table, str]:
        """The table that names the classes, if the label is a foreign key; and that label."""
        labels = ((table, column_with(roles, "label")) for table, roles in self.roles.items())
        return {found[0]: c for table, c in labels if c and (found := self.lookup(table, c))}

    def lookup(self, table: Table, column: str) -> tuple[Table, str] | None:
        """The table that a column refers to, and its key."""
        name, key = self.references.get(table, {}).get(column, ("", ""))
        return next(((t, key) for t in self.roles if t.name == name and key in t.columns), None)

    def describes_entities(self, table: Table) -> bool:
        """Whether it holds more columns for them: by id or, without one, row by row."""
        roles = set(self.roles[table].values())
        if table is self.entities or link_ends(self.roles[table]) or "key" in roles:
            return False
        is_aligned = self.entities is not None and len(table) == len(self.entities)
        is_used = bool(roles & {"label", "name", "relation", *FEATURE_ROLES})
        return is_used and ("id" in roles or is_aligned)

    def is_used(self, table: Table) -> bool:
        return bool(
            table is self.entities
            or link_ends(self.roles[table])
            or self.describes_entities(table)
            or any(step.parent is table for step in self.steps)
        )

    def _steps_from(self, table: Table, before: Step | None) -> Iterator[Step]:
        for column, role in self.roles[table].items():
            if role in ("relation", "group") and (found := self.lookup(table, column)):
                parent, key = found
                if parent is not table and column_with(self.roles[parent], "key"):
                    yield Step(table, column, parent, key, before, parent.name)
