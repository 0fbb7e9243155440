"""The command's options for reading data. Imports no scientific library, so `--help` is quick."""

import argparse
from typing import Any

ROLES = ("id", "name", "label", "task", "feature", "category", "text", "relation", "link", "ignore")
LINK_ROLES = ("source", "target", "id", "group", "relation", "weight", "label", "ignore")
ROLES_FOR_MANY_COLUMNS = ("feature", "category", "text", "relation", "link", "ignore")
UNKNOWN_ID_CHOICES = ("refuse", "drop", "add")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data (all guessed unless given)")
    group.add_argument(
        "--role",
        action="append",
        default=[],
        type=_column_and_role,
        metavar="COLUMN=ROLE",
        help=f"what a column is: {', '.join(ROLES)}. In any other table, write "
        f"TABLE.COLUMN=ROLE with one of {', '.join(LINK_ROLES)}",
    )
    for option, effect in (("--directed", "one way"), ("--symmetric", "both ways")):
        group.add_argument(
            option,
            action="append",
            default=[],
            metavar="RELATION",
            help=f"this relation's links run {effect}",
        )
    group.add_argument("--bins", type=int, metavar="N", help="cut a numeric label into N classes")
    group.add_argument(
        "--entities", metavar="TABLE", help="the table, sheet or file that lists the entities"
    )
    group.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,"
    )
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1252")
    group.add_argument(
        "--unknown-ids",
        choices=UNKNOWN_ID_CHOICES,
        help="for links to ids that are not listed: stop (the default), drop the links, "
        "or add the entities",
    )


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `load`, without those that were left to be guessed."""
    options = {
        "roles": dict(args.role),
        "directed": dict.fromkeys(args.directed, True) | dict.fromkeys(args.symmetric, False),
        "bins": args.bins,
        "entities": args.entities,
        "decimal": args.decimal,
        "encoding": args.encoding,
        "unknown_ids": args.unknown_ids,
    }
    return {name: value for name, value in options.items() if value not in (None, {})}


def _column_and_role(text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if not column:
        raise argparse.ArgumentTypeError(f"write COLUMN=ROLE, such as genre=label, not {text!r}")
    return column, role
