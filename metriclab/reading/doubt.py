"""The error for a question that only the user can answer."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from metriclab.errors import InputError
from metriclab.phrases import listing
from metriclab.reading.table import Table


@dataclass(frozen=True)
class Choice:
    title: str
    options: dict[str, Any]  # the keywords of `load` that make it
    table: Table  # to preview
    columns: Sequence[str] = ()  # those that matter, if not all


class Doubt(InputError):
    """The message lists the choices with the option to set. The Data page offers them."""

    def __init__(self, question: str, choices: Sequence[Choice] = (), otherwise: str = "") -> None:
        self.question, self.choices = question, choices
        if choices:
            example = choices[0].options
            keywords = ", ".join(f"{name}={value!r}" for name, value in example.items())
            question += (
                f" Choose from {listing([choice.title for choice in choices], most=12)}: for the "
                f"first, give {keywords} to load, or {_flags(example)} to the command. {otherwise}"
            )
        super().__init__(question.strip())


def _flags(options: dict[str, Any]) -> str:
    words = []
    for name, value in options.items():
        settings = map("=".join, value.items()) if name == "roles" else [value]
        words += [
            word for s in settings for word in ("--role" if name == "roles" else f"--{name}", s)
        ]
    return shlex.join(words)
