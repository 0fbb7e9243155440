"""Settings that each make one point, as a page's link would hold them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from metriclab.explore.wheel import WHEEL

FIRST_SAMPLE, FIRST_TASKS = "nouns", "lookalike_digits"
# The plots show the first draw of the labels. Under this seed it gains as much as the average one.
OPENING: dict[str, Any] = {"n_labels": 24, "holdout": "entities", "seed": 1, "projection": WHEEL}


class Example(NamedTuple):
    name: str
    label: str
    point: str
    settings: Mapping[str, Any]


RELATIONAL = (
    Example(
        "links-teach",
        "Links teach",
        "Three labels a class are too few to learn from, but 1,887 links are not.",
        {"data": FIRST_SAMPLE, **OPENING},
    ),
    Example(
        "labels-alone",
        "Labels alone",
        "At α = 0 the links teach nothing, and most of the gain is gone. Drag α back up.",
        {"data": FIRST_SAMPLE, **OPENING, "alpha": 0},
    ),
    Example(
        "context",
        "Context does the work",
        "A country's neighbours give its region away, and leave little for a metric to add.",
        {"data": "countries"},
    ),
    Example(
        "failure",
        "A failure",
        "The published method trusts every relation, so one that misleads does harm at α = 1.",
        {"data": "three_relations", "preset": "paper", "alpha": 1},
    ),
)

TRANSFER = (
    Example(
        "one-each",
        "One label a class",
        "Three labels teach little, but they are enough to tell which sources to trust.",
        {"data": FIRST_TASKS, "n_labels": 3},
    ),
    Example(
        "signs",
        "A source that subtracts",
        "One source is planted to help, one to offset and one to be useless. Ω tells them apart.",
        {"data": "planted_tasks", "n_labels": 20},
    ),
    Example(
        "failure",
        "A failure",
        "With only tasks about other digits to borrow from, there is nothing to gain.",
        {"data": FIRST_TASKS, "sources": ["0/6", "4/7"]},
    ),
)
