"""Holding out some of the training labels, to choose settings by."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from metriclab.arrays import Ints
from metriclab.data.labels import UNKNOWN, hide
from metriclab.learners.tasks import LabelledTask, Tasks
from metriclab.model.evidence import Evidence
from metriclab.model.folds import MIN_ROWS, N_FOLDS, deal, stratified_order

VALIDATION_ROWS = 2500
TWINS_FROM = 50_000  # labels
STAND_INS = 8
STAND_IN_ROWS = 300


class Validation(NamedTuple):
    evidence: Evidence
    rows: Ints  # hidden from it
    truth: Ints


def held_out_folds(
    evidence: Evidence, purpose: str, n_folds: int = N_FOLDS, budget: int = VALIDATION_ROWS
) -> Iterator[Validation]:
    """Folds whose rows resemble the wanted ones, until about `budget` rows have been held out."""
    codes = hide(evidence.codes, evidence.judged)
    if (n := np.sum(codes != UNKNOWN)) < 2 * MIN_ROWS:
        return
    # Of many rows, one fold is enough. Groups are fewer than rows, and take several.
    if n > 2 * VALIDATION_ROWS:
        n_folds = n // VALIDATION_ROWS * (3 if evidence.holdout.grouped else 1)
    folds = deal(codes, evidence.units, evidence.seed, purpose, max(n_folds, N_FOLDS))
    if len(folds) < 2:  # all are one group
        folds = deal(codes, evidence.keys, evidence.seed, purpose)
    for fold in folds:
        rows = evidence.in_order(fold)[:VALIDATION_ROWS]
        yield Validation(evidence.hiding(fold), rows, evidence.codes[rows])
        if (budget := budget - len(rows)) < len(rows) / 2:
            return


def twin_folds(evidence: Evidence) -> list[Validation]:
    """Of very many labels, a fold to tune by and another to check the outcome. They are hidden
    together, so that their columns are computed once. Of fewer labels, none."""
    if len(evidence.training_rows) < TWINS_FROM or evidence.tasks or evidence.holdout.grouped:
        return []
    for tuning in islice(held_out_folds(evidence, "tuning"), 1):
        for checking in islice(held_out_folds(tuning.evidence, "checking"), 1):
            if min(len(tuning.rows), len(checking.rows)) > VALIDATION_ROWS / 2:
                return [tuning._replace(evidence=checking.evidence), checking]
    return []


def stand_ins(evidence: Evidence) -> list[Validation]:
    """A handful of labels can validate nothing, so sources in turn stand in for the target, with
    about as few labels. Of the target, only that number is used, so many targets share them."""
    assert evidence.tasks
    labelled = [(n, s) for n, s in evidence.tasks.sources.items() if isinstance(s, LabelledTask)]
    if not (sources := dict(labelled[:STAND_INS])):
        return []
    count = len(evidence.training_rows)
    count = count if count < 8 else 2 ** round(np.log2(count))
    key = "stand-ins", count, *sources.values()
    return labelled[0][1].memo(key, lambda: list(_stand_ins(evidence, sources, count)))


def _stand_ins(
    evidence: Evidence, sources: dict[str, LabelledTask], count: int
) -> Iterator[Validation]:
    for turn, name in zip(range(STAND_INS), cycle(sources)):
        source, purpose = sources[name], f"stand-in {turn}"
        order = stratified_order(source.codes, evidence.keys[source.rows], evidence.seed, purpose)
        if (n_scored := min(len(order) // 2, STAND_IN_ROWS)) < 2:
            continue
        pool, scored = order[:-n_scored], order[-n_scored:]
        labels = np.where(np.arange(len(pool)) < count, source.codes[pool], UNKNOWN)
        target = LabelledTask(source.X, source.rows[pool], labels, evidence.seed)
        others = {other: task for other, task in sources.items() if other != name}
        inner = evidence.with_tasks(Tasks(others, target, name))
        yield Validation(inner, source.rows[scored], source.codes[scored])
