"""The options for reading data. Imports no scientific library, so `--help` is quick."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from metriclab.errors import InputError
from metriclab.phrases import listing

FEATURE_ROLES = ("feature", "category", "text")
ROLES = ("id", "name", "label", "task", *FEATURE_ROLES, "relation", "link", "ignore")
SIDE_ROLES = (
    *("source", "target", "id", "group", "relation", "weight"),
    *("key", "label", "name", *FEATURE_ROLES, "ignore"),
)
ROLES_FOR_MANY_COLUMNS = (*FEATURE_ROLES, "relation", "link", "group", "ignore")
UNKNOWN_ID_CHOICES = ("refuse", "drop", "add")
DATE_ORDERS = ("day-first", "month-first")
SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_MOST_BINS = 100


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `load`, which describes them. None leaves a thing to be guessed."""

    roles: Mapping[str, str] = field(default_factory=dict)
    entities: str | None = None
    labelled: bool | None = None
    directed: Mapping[str, bool] = field(default_factory=dict)
    bins: int | None = None
    decimal: str | None = None
    dates: str | None = None
    encoding: str | None = None
    separator: str | Mapping[str, str] | None = None
    header: int | Mapping[str, int] | None = None
    unknown_ids: str | None = None

    def __post_init__(self) -> None:
        if self.bins is not None and self.bins not in range(2, _MOST_BINS + 1):
            raise InputError(
                f"The number of bins must be from 2 to {_MOST_BINS}, not {self.bins!r}."
            )
        choices = {"decimal": (".", ","), "dates": DATE_ORDERS, "unknown_ids": UNKNOWN_ID_CHOICES}
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be one of {listing(list(allowed))}, not {value!r}.")
        for mark in _values(self.separator):
            if mark not in SEPARATOR_NAMES and not (len(str(mark).encode()) == 1 and mark != '"'):
                raise InputError(
                    f"A separator is one character, or 'tab' or 'space', not {mark!r}."
                )
        for row in _values(self.header):
            if not isinstance(row, int) or row < 0:
                raise InputError(
                    f"header is a row's number from 1, or False for no header, not {row!r}."
                )

    def for_table(self, option: str, *names: str) -> Any:
        """`separator` or `header`, which may be given for all tables, or by name."""
        value = getattr(self, option)
        if isinstance(value, Mapping):
            return next((value[name] for name in (*names, "") if name in value), None)
        return value


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data (all guessed unless given)")
    group.add_argument(
        "--role",
        action="append",
        dest="roles",
        type=_column_and_role,
        metavar="COLUMN=ROLE",
        help=f"what a column is: {', '.join(ROLES)}. In any other table, write "
        f"TABLE.COLUMN=ROLE with one of {', '.join(SIDE_ROLES)}",
    )
    group.add_argument(
        "--entities", metavar="TABLE", help="the table, sheet or file that lists the entities"
    )
    group.add_argument(
        "--no-label", dest="labelled", action="store_const", const=False, help="guess no label"
    )
    for option, effect in (("--directed", "one way"), ("--symmetric", "both ways")):
        group.add_argument(
            option, action="append", metavar="RELATION", help=f"this relation's links run {effect}"
        )
    group.add_argument("--bins", type=int, metavar="N", help="cut a numeric label into N classes")
    group.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,"
    )
    group.add_argument("--dates", choices=DATE_ORDERS, help="how to read 01/02/2024")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1252")
    group.add_argument(
        "--separator",
        action="append",
        type=_by_table(str),
        metavar="[TABLE=]MARK",
        help="what parts the cells: a character, tab or space",
    )
    group.add_argument(
        "--header",
        action="append",
        type=_by_table(lambda row: 0 if row == "none" else int(row)),
        metavar="[TABLE=]ROW",
        help="the number of the row that names the columns, or none",
    )
    group.add_argument(
        "--unknown-ids",
        choices=UNKNOWN_ID_CHOICES,
        help="for links to ids that are not listed: stop (the default), drop the links, "
        "or add the entities",
    )


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `load`, without those that were left to be guessed."""
    options = {option.name: getattr(args, option.name) for option in fields(Options)}
    options |= {name: dict(options[name] or ()) for name in ("roles", "separator", "header")}
    options["directed"] = dict.fromkeys(args.directed or (), True)
    options["directed"] |= dict.fromkeys(args.symmetric or (), False)
    return {name: value for name, value in options.items() if value not in (None, {})}


def _values(option: Any) -> list[Any]:
    return [] if option is None else [*option.values()] if isinstance(option, Mapping) else [option]


def _column_and_role(text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if not column:
        raise argparse.ArgumentTypeError(f"write COLUMN=ROLE, such as genre=label, not {text!r}")
    return column, role


def _by_table(convert: Callable[[str], Any]) -> Callable[[str], tuple[str, Any]]:
    def setting(text: str) -> tuple[str, Any]:
        table, _, value = text[:-1].rpartition("=")  # the last character may be a separator "="
        return table, convert(value + text[-1:])

    return setting
