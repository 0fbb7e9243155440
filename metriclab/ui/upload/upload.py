"""A visitor's files and corrections, and the data set that they make, in that session alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from metriclab.data.dataset import Dataset
from metriclab.errors import InputError
from metriclab.reading.assembly import assemble
from metriclab.reading.doubt import Choice, Doubt
from metriclab.reading.files import File, read_tables
from metriclab.reading.linking import NoSuchLinks
from metriclab.reading.options import ROLES, ROLES_FOR_MANY_COLUMNS, SIDE_ROLES, Options
from metriclab.reading.schema.arranging import arranged
from metriclab.reading.schema.choosing import choose_schema
from metriclab.reading.schema.given import given_roles
from metriclab.reading.schema.schema import Schema
from metriclab.reading.table import Table
from metriclab.ui.widgets import datasets

_OPTIONS_OF_FILES = ("encoding", "separator", "header")  # a change means reading them again


@dataclass
class Upload:
    """Outlives the uploader widget, which forgets its files on a page switch."""

    files: list[File] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)  # keywords of `load`
    tables: list[Table] = field(default_factory=list)
    schema: Schema | None = None
    data: Dataset | None = None  # the last that loaded
    error: str | None = None
    choices: tuple[Choice, ...] = ()  # the answers, if the error is a question

    @property
    def title(self) -> str:
        first, *others = (file.name for file in self.files)
        return f"{first} + {len(others)} more" if others else first

    @property
    def unused_files(self) -> list[str]:
        if (schema := self.schema) is None:
            return []
        used = [t for t in schema.roles if schema.is_used(t) or t in schema.class_lookups]
        origins = [t.origin for table in used for t in (table, *table.parts)]
        in_use = {part.split(", ")[0] for origin in origins for part in origin.split(" + ")}
        seen = {
            table.origin.split(", ")[0] for table in self.tables
        }  # an archive is not among them
        return [file.name for file in self.files if file.name in seen - in_use]

    def add(self, files: list[File]) -> None:
        """A file takes the place of one with the same name."""
        self.files = list({file.name: file for file in self.files + files}.values())
        self._read_again()

    def remove(self, *names: str) -> None:
        self.files = [file for file in self.files if file.name not in names]
        self.data = None
        datasets.forget_own()
        if self.files:
            self._read_again()

    def use(self) -> None:
        if self.data is not None:
            arguments = [repr([file.name for file in self.files])]
            arguments += [f"{name}={value!r}" for name, value in self.options.items()]
            datasets.adopt(self.data, self.title, f"metriclab.load({', '.join(arguments)})")

    def set_option(self, name: str, value: Any) -> None:
        """None leaves the option to be guessed."""
        if name == "entities":  # every table takes another part
            self.options = {
                k: v
                for k, v in self.options.items()
                if k in (*_OPTIONS_OF_FILES, "decimal", "dates")
            }
        self._set(name, value)
        if name in _OPTIONS_OF_FILES:
            self._read_again()
        else:
            self._load()

    def set_entry(self, name: str, key: str, value: Any) -> None:
        """Set an option that is given by relation or by table."""
        entries = self.options.get(name, {}) | {key: value}
        self.set_option(name, {key: value for key, value in entries.items() if value is not None})

    def set_label(self, table: Table, column: str | None) -> None:
        if column is not None:
            self.set_role(table, column, "", "label")
            return
        self._set("bins", None)
        self._set("roles", {k: r for k, r in self.options.get("roles", {}).items() if r != "label"})
        self.set_option("labelled", False)

    def set_role(self, table: Table, column: str, old: str, new: str) -> str | None:
        """Returns why not, if the column cannot have that role."""
        earlier, prefix = dict(self.options), f"{table.name}."
        if "label" in (old, new):
            self._set("bins", None)
            self._set("labelled", None)
        # The column takes a single role over from another. If it turns the table from entities
        # into links or back, the table's other corrections lapse too.
        for lapsed in (() if new in ROLES_FOR_MANY_COLUMNS else (new,), (*ROLES, *SIDE_ROLES)):
            roles = {
                key: role
                for key, role in earlier.get("roles", {}).items()
                if not (key.startswith(prefix) and role in lapsed) and not role == new == "label"
            }
            self.set_option("roles", roles | {prefix + column: new})
            if self.schema is not None or self.choices:
                return None
        error, self.options = self.error, earlier
        self._load()
        return error

    def answer(self, choice: Choice) -> None:
        prefix = f"{choice.table.name}."
        for name, value in choice.options.items():
            if name == "roles":
                told = {prefix + key.removeprefix(prefix): role for key, role in value.items()}
                value = self.options.get("roles", {}) | told
            self._set(name, value)
        self._load()

    def _set(self, name: str, value: Any) -> None:
        self.options[name] = value
        if value is None or value == {}:
            del self.options[name]

    def _read_again(self) -> None:
        """Corrections stay for as long as their table and column do."""
        self.tables, self.schema = [], None
        try:
            self.tables = read_tables(self.files, Options(**self.options))
            tables = list(arranged(self.tables, Options())[0]) if self.options else []
        except InputError as error:
            self._fail(error)
            return
        tables += self.tables
        names, roles = {table.name for table in tables}, self.options.get("roles", {})
        self._set(
            "roles", {key: role for key, role in roles.items() if _names_a_column(key, tables)}
        )
        if self.options.get("entities") not in names:
            self._set("entities", None)
        for option in ("separator", "header"):
            self._set(option, _only(self.options.get(option, {}), names | {""}))
        self._load()
        if self.error and self.options.pop("bins", None):  # the label may be another now
            self._load()

    def _load(self) -> None:
        """Build the data set as the options say and, if that works, put it to use."""
        self.schema = None
        if not self.tables:
            return
        try:
            options = Options(**self.options)
            self.schema = choose_schema(self.tables, options)
            self.data = assemble(self.schema, options)
        except NoSuchLinks as error:
            self.set_entry("directed", error.name, None)
        except InputError as error:
            self._fail(error)
        else:
            self.error, self.choices = None, ()
            self.use()

    def _fail(self, error: InputError) -> None:
        self.error, self.choices = str(error), ()
        if isinstance(error, Doubt):
            self.error, self.choices = error.question, tuple(error.choices)


def _names_a_column(key: str, tables: list[Table]) -> bool:
    return any(given_roles({key: ""}, tables, None, strict=False).values())


def _only(entries: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if name in names}
