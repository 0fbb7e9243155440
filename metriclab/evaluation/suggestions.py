"""Links that the data lacks and the metric expects, with how well it finds hidden ones."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from metriclab.arrays import Floats
from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.evaluation import links
from metriclab.evaluation.relational import RelationalJob
from metriclab.evaluation.results import LinkResult
from metriclab.evaluation.scoring import score
from metriclab.model.recipe import Recipe, names_among
from metriclab.model.training import train
from metriclab.threads import single_blas_thread

MAX_SOURCES = 2000


class LinkSuggester:
    """Its metric is learned as the scored one is: from links and features, with no label."""

    def __init__(self, job: RelationalJob, recipe: Recipe) -> None:
        self.job = job.but(holdout="links", n_labels=None, groups=None, split=None, judgements=())
        self.recipe = recipe
        self.names = tuple(name for name, r in self.job.relations.items() if not r.is_trivial)
        if not self.names:
            raise InputError("The data has no links, so none can be suggested.")

    @single_blas_thread()
    def __call__(self, row: int | None, relation: str | None, count: int) -> pd.DataFrame:
        """The nearest pairs that are not linked: for one row, or else the best for any row.

        With no `relation`, pairs that no relation joins. `attrs` has the held-out scores.
        """
        data = self.job.data
        if count < 1:
            raise InputError(f"The number of links must be 1 or more, not {count!r}.")
        names = self.names if relation is None else names_among("relation", relation, self.names)
        sources = np.argsort(data.keys)[:MAX_SOURCES] if row is None else np.array([row])
        closeness, pairs = links.by_distance(self._points), []
        each = min(1 if row is None else count, len(data) - 1)
        for some in np.array_split(sources, 1 + len(sources) * len(data) // links.CELLS_AT_ONCE):
            close = closeness(some)
            close[np.arange(len(some)), some] = -np.inf
            for name in names:
                close[links.related_to(self.job.relations[name], some).nonzero()] = -np.inf
            targets = np.argpartition(-close, each - 1, axis=1)[:, :each]
            is_open = np.isfinite(np.take_along_axis(close, targets, axis=1))
            pairs.append(np.column_stack([some[is_open.nonzero()[0]], targets[is_open]]))
        found = np.vstack(pairs)
        first, second = found[np.unique(np.sort(found), axis=0, return_index=True)[1]].T
        columns = {
            "source": data.ids[first],
            "target": data.ids[second],
            "source_name": data.names[first],
            "target_name": data.names[second],
            "distance": np.linalg.norm(self._points[first] - self._points[second], axis=1),
        }
        table = pd.DataFrame(columns).nsmallest(count, "distance").reset_index(drop=True)
        ours = self._result.within(names)
        plain = ours.common_neighbours
        table.attrs = {
            "auc": ours.auc,
            "hits_at_10": ours.hits_at_10,
            "common_neighbours": {"auc": plain.auc, "hits_at_10": plain.hits_at_10},
        }
        return table

    @cached_property
    def _points(self) -> Floats:
        unlabelled = np.full(len(self.job.data), UNKNOWN)
        return train(replace(self.job.evidence(None), codes=unlabelled), self.recipe).points()

    @cached_property
    def _result(self) -> LinkResult:
        [result] = score(self.job, [self.recipe])
        assert isinstance(result, LinkResult)
        return result


def reliability_of(table: pd.DataFrame) -> str:
    """The held-out score beside suggested links, in a sentence."""
    ours, plain = table.attrs, table.attrs["common_neighbours"]
    if np.isnan(ours["auc"]):
        return "There are too few links to check these suggestions on."
    return (
        f"Of links that were hidden, {ours['hits_at_10']:.0%} came among a row's first ten "
        f"suggestions (AUC {ours['auc']:.2f}). Counting common neighbours finds "
        f"{plain['hits_at_10']:.0%} (AUC {plain['auc']:.2f})."
    )
