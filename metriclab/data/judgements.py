"""What a person says of some rows: that they are alike, that they are not, or their class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from metriclab.arrays import Ints
from metriclab.data.dataset import Dataset
from metriclab.data.spelling import united_names
from metriclab.errors import InputError
from metriclab.phrases import quoted

D = TypeVar("D", bound=Dataset)

KINDS = ("alike", "unlike", "label")
COLUMNS = ["judgement", "id", "other"]
ALL_PAIRS_UP_TO = 6  # rows; more are paired in a ring
MAX_PAIRS = 20_000


@dataclass(frozen=True, repr=False)
class Judgement:
    """One thing said of some rows.

    Parameters
    ----------
    kind : "alike", "unlike" or "label"
    ids : sequence of str
        Two or more for "alike" and "unlike".
    label : str
        For "label": their class, which may be a new one.

    Examples
    --------
    >>> judged = [Judgement("alike", ["FRA", "DEU"]), Judgement("label", ["ISL"], "nordic")]
    >>> "nordic" in metriclab.fit(data, judgements=judged, tune=False).classes
    True
    """

    kind: str
    ids: Sequence[str]
    label: str = ""

    def __post_init__(self) -> None:
        ids = self.ids if np.iterable(self.ids) and not isinstance(self.ids, str) else [self.ids]
        object.__setattr__(self, "ids", tuple(dict.fromkeys(map(str, ids))))
        object.__setattr__(self, "label", "" if pd.isna(self.label) else str(self.label).strip())
        if self.kind not in KINDS:
            raise InputError(
                f"A judgement is alike, unlike or label, not {quoted(str(self.kind))}."
            )
        if self.kind == "label" and not (self.label and self.ids):
            raise InputError("A label needs at least one id and the name of a class.")
        if self.kind != "label" and len(self.ids) < 2:
            raise InputError(f"{self.kind} takes two different ids, not {list(self.ids)}.")

    def __repr__(self) -> str:
        label = f", {self.label!r}" if self.label else ""
        return f"metriclab.Judgement({self.kind!r}, {list(self.ids)!r}{label})"

    @property
    def pairs(self) -> list[tuple[str, str]]:
        ids = list(self.ids) * (self.kind != "label")
        if len(ids) <= ALL_PAIRS_UP_TO:
            return list(combinations(ids, 2))
        return list(zip(ids, [*ids[1:], ids[0]], strict=True))


Judgements = tuple[Judgement, ...]


def as_judgements(
    given: Judgement | Iterable[Judgement] | pd.DataFrame | None,
    alike: Iterable[Any] | None = None,
    unlike: Iterable[Any] | None = None,
) -> Judgements:
    """`given` may be a table, as `judgement_table` makes it."""
    if isinstance(given, pd.DataFrame):
        if missing := [name for name in COLUMNS if name not in given]:
            raise InputError(f"Judgements need the columns {COLUMNS}; {missing[0]!r} is missing.")
        lines = given[COLUMNS].astype("str").fillna("").apply(lambda cells: cells.str.strip())
        given = [
            Judgement("label", [first], other)
            if kind.lower() == "label"
            else Judgement(kind.lower().replace("not alike", "unlike"), [first, other])
            for kind, first, other in lines.to_numpy()
            if kind or first or other
        ]
    listed = [given] if isinstance(given, Judgement) else list(given or ())
    if not all(isinstance(judgement, Judgement) for judgement in listed):
        raise InputError("judgements must be a table, or a list of metriclab.Judgement.")
    for kind, groups in (("alike", alike), ("unlike", unlike)):
        groups = groups.to_numpy() if isinstance(groups, pd.DataFrame) else groups
        listed += [Judgement(kind, ids) for ids in (() if groups is None else groups)]
    if sum(len(judgement.pairs) for judgement in listed) > MAX_PAIRS:
        raise InputError(
            f"There are more than {MAX_PAIRS:,} judged pairs. Give them as a relation."
        )
    return tuple(listed)


def judgement_table(judgements: Iterable[Judgement]) -> pd.DataFrame:
    """A line for each pair or labelled row. `other` is the second id, or the class.

    Examples
    --------
    >>> judgement_table([Judgement("alike", ["FRA", "DEU"])]).to_numpy().tolist()
    [['alike', 'FRA', 'DEU']]
    """
    lines = [
        (judgement.kind, *line)
        for judgement in judgements
        for line in judgement.pairs or [(one, judgement.label) for one in judgement.ids]
    ]
    return pd.DataFrame(lines, columns=COLUMNS, dtype=object)


def judged_rows(data: Dataset, judgements: Judgements) -> Ints:
    return np.unique(data.rows_of([one for judgement in judgements for one in judgement.ids]))


def judged_pairs(data: Dataset, judgements: Judgements) -> Ints:
    """Rows of (i, j, +1 if alike or −1). Of two judgements of one pair, the later counts."""
    signs = {
        tuple(sorted(pair)): 1 if judgement.kind == "alike" else -1
        for judgement in judgements
        for pair in judgement.pairs
    }
    rows = data.rows_of([one for pair in signs for one in pair]).reshape(-1, 2)
    return np.column_stack([rows, np.array(list(signs.values()), dtype=np.intp)])


def relabelled(data: D, judgements: Judgements) -> D:
    """The data with the labels given by hand. New classes come last."""
    if not (labels := [judgement for judgement in judgements if judgement.kind == "label"]):
        return data
    classes, places = united_names(data.classes, [judgement.label for judgement in labels])
    codes = data.codes.copy()
    for judgement, place in zip(labels, places, strict=True):
        codes[data.rows_of(judgement.ids)] = place
    return replace(data, codes=codes, classes=classes)


def corrected_table(data: Dataset, judgements: Judgements) -> pd.DataFrame:
    """Every row with its label as it now stands, the label that was read, and its features."""
    labels = {"label": relabelled(data, judgements).labels, "label_as_read": data.labels}
    rows = pd.DataFrame({"id": data.ids, "name": data.names, **labels})
    features = data.features.copy(deep=False)
    for table in data.reading.get("tables", {}).values():
        for name, how in table.get("kinds", {}).items():
            if how.get("kind") == "date" and name in features.select_dtypes("number"):
                features[name] = pd.to_datetime(features[name], unit="D").dt.round("s")
    features = features.rename(columns=lambda name: f"{name}_" if name in rows else name)
    return pd.concat([rows, features.reset_index(drop=True)], axis=1)
