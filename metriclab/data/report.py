"""The load report: what a data set holds, and what in it will be filled or left out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.giveaways import giveaways
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Links, Relation
from metriclab.phrases import counted, listing

MANY_VALUES = 20  # categories in a column, or numbers in a label
GIVEAWAY = "The label can be read off"
_KINDS = {"category": "categories", "str": "text"}


@dataclass(frozen=True)
class LoadReport:
    summary: str
    classes: pd.DataFrame
    structure: pd.DataFrame  # the relations, or the tasks
    features: pd.DataFrame
    notes: tuple[str, ...]

    def __str__(self) -> str:
        tables = [
            t.to_string(index=False, max_rows=40) for t in (self.classes, self.structure) if len(t)
        ]
        return "\n\n".join([self.summary, *tables, "\n".join(self.notes)]).strip()


def load_report(data: Dataset) -> LoadReport:
    labelled = data.codes[data.codes != UNKNOWN]
    if isinstance(data, TaskData):
        structure = pd.DataFrame({"task": data.task_names, "rows": np.bincount(data.task_codes)})
    else:
        relations = data.relations if isinstance(data, RelationalData) else {}
        rows = [(name, _kind(relation), relation.size) for name, relation in relations.items()]
        structure = pd.DataFrame(rows, columns=["relation", "kind", "size"])
    sizes = np.bincount(labelled, minlength=len(data.classes))
    features = data.features
    return LoadReport(
        summary=f"{len(data):,} entities ({len(labelled):,} labelled), "
        f"{counted(features.shape[1], 'feature')}, {counted(len(data.classes), 'class')}, "
        f"{counted(len(structure), structure.columns[0])}",
        classes=pd.DataFrame({"class": data.classes, "entities": sizes}),
        structure=structure,
        features=pd.DataFrame(
            {
                "feature": features.columns,
                "kind": [_KINDS.get(str(kind), "numbers") for kind in features.dtypes],
                "gaps": features.isna().sum().to_numpy(),
            }
        ),
        notes=data.notes,
    )


def has_many_numeric_classes(data: Dataset) -> bool:
    is_number = pd.Series(data.classes[:1000], dtype="str").str.fullmatch(r"[-+\d.,eE ]*\d")
    return len(data.classes) > MANY_VALUES and bool(is_number.all())


def content_notes(data: Dataset) -> Iterator[str]:
    """What later steps will fill or leave out."""
    yield from _feature_notes(data.features)
    unlabelled = int((data.codes == UNKNOWN).sum())
    if unlabelled == len(data):
        yield "There are no labels. If a column holds the classes, give it the role 'label'."
    elif unlabelled:
        yield f"{counted(unlabelled, 'row')} without a label: these can be predicted."
    if has_many_numeric_classes(data):
        yield (
            f"The label has {len(data.classes):,} distinct numbers, each a class of its own. "
            "To cut them into a few ranges, set the option 'bins'."
        )
    if telling := giveaways(data):
        remedy = (
            "the scores will be too good: leave it out, or give it the role 'ignore'."
            if any(name in data.features for name in telling)
            else "score new rows without links (holdout 'entities'). The other rows' links then "
            "teach the metric, but give no answer away."
        )
        names = listing(telling, most=20)
        yield f"{GIVEAWAY} {names}. If you would not know that for a new row, {remedy}"
    if isinstance(data, RelationalData) and data.relations:
        if trivial := [name for name, relation in data.relations.items() if relation.is_trivial]:
            yield f"Left out of training, as they join no one or everyone: {listing(trivial)}."
        if isolated := _isolated(list(data.relations.values()), len(data)):
            yield f"Isolated, with no link or shared group: {isolated:,} of {len(data):,} entities."


def _feature_notes(features: pd.DataFrame) -> Iterator[str]:
    gaps = {}
    empty, constant, words, many = (list[str]() for _ in range(4))
    for label, column in features.items():
        if column.dtype == "str":
            continue
        name, is_words = str(label), column.dtype == "category"
        values = column.cat.codes.to_numpy() if is_words else column.to_numpy()
        known = values[values != UNKNOWN] if is_words else values[~np.isnan(values)]
        if not len(known):
            empty.append(name)
        elif known.min() == known.max():
            constant.append(name)
        else:
            if len(known) < len(values):
                gaps[name] = len(values) - len(known)
            if is_words:
                (many if known.max() >= MANY_VALUES else words).append(name)
    if gaps:
        yield (
            f"{counted(sum(gaps.values()), 'cell')} blank, n/a or infinite, filled from the other "
            f"rows: in {listing(list(gaps))}."
        )
    for what, names in (
        ("Dropped as empty", empty),
        ("Dropped as constant", constant),
        ("Read as categories", words),
        (f"Read as categories, of which only the {MANY_VALUES} most frequent get a column", many),
    ):
        if names:
            yield f"{what}: {listing(names, most=200 if 'Dropped' in what else 20)}."


def _isolated(relations: list[Relation], count: int) -> int:
    joined = np.zeros(count, dtype=bool)
    for relation in relations:
        if isinstance(relation, Links):
            joined[relation.matrix.indices] = True
            joined |= np.diff(relation.matrix.indptr) > 0
        else:
            joined |= relation.sum_neighbours(np.ones(count)) > 0
    return count - int(joined.sum())


def _kind(relation: Relation) -> str:
    if not isinstance(relation, Links):
        return "memberships"
    return "directed links" if relation.directed else "symmetric links"
