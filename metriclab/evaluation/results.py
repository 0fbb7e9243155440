"""What a method scored on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median_low
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from metriclab.arrays import Floats, Ints, Texts
from metriclab.phrases import counted


@dataclass(frozen=True, eq=False)
class SplitScore:
    rows: Ints
    truth: Ints
    predicted: Ints
    seconds: float
    majority: float  # the accuracy of always naming the largest class
    k: int


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One method's scores, as `metriclab.evaluate` returns them.

    Attributes
    ----------
    method : str
    accuracy, std : float
        The mean and the standard deviation of kNN accuracy over the splits, from 0 to 1.
    macro_f1, majority : float
        The mean F1 of the classes, and the accuracy of always naming the largest class.
    seconds : float
        The mean time of one fit.
    k : int
        How many neighbours voted: the median over the splits.
    scored : str
        Which rows were held out, in words.
    error : str or None
        Why the method could not learn from this data. The scores are then NaN.

    Examples
    --------
    >>> before, after = metriclab.evaluate(data, ["euclidean", "mrml"], tune=False)
    >>> gain, margin = after.gain_over(before)
    >>> gain > margin
    True
    """

    method: str
    splits: list[SplitScore] = field(default_factory=list)
    error: str | None = None
    scored: str = ""
    are_folds: bool = True  # else the splits are draws of the labels
    FIELDS: ClassVar[tuple[str, ...]] = (
        "method",
        "accuracy",
        "std",
        "macro_f1",
        "majority",
        "k",
        "seconds",
    )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.method}: {self._headline()})"

    def _headline(self) -> str:
        return self.error or f"{self.accuracy:.1%} ± {100 * self.std:.1f}"

    def _cells(self) -> dict[str, str]:
        return {"accuracy": self._headline(), "macro-F1": f"{self.macro_f1:.1%}", "k": str(self.k)}

    def _yardstick(self) -> dict[str, str]:
        return {"method": "majority", "accuracy": f"{self.majority:.1%}"}

    @property
    def accuracies(self) -> Floats:
        return np.array([np.mean(s.predicted == s.truth) for s in self.splits] or [np.nan])

    @property
    def accuracy(self) -> float:
        return float(self.accuracies.mean())

    @property
    def std(self) -> float:
        return float(self.accuracies.std())

    @property
    def seconds(self) -> float:
        """The mean time of one fit."""
        return float(np.mean([split.seconds for split in self.splits] or [np.nan]))

    @property
    def majority(self) -> float:
        return float(np.mean([split.majority for split in self.splits] or [np.nan]))

    @property
    def k(self) -> int | None:
        return median_low(split.k for split in self.splits) if self.splits else None

    @property
    def extent(self) -> str:
        kind = "fold" if self.are_folds else "label draw" if len(self.splits) > 1 else "split"
        return f"{counted(len(self.splits), kind)}, {len(set(self.pooled('rows'))):,} rows scored"

    def record(self) -> dict[str, object]:
        """What `metriclab evaluate --json` prints."""
        return {name: getattr(self, name) for name in ("method", "accuracy", "std", "seconds")}

    def pooled(self, part: str) -> Ints:
        """`rows`, `truth` or `predicted`, over all the splits."""
        return np.concatenate([getattr(split, part) for split in self.splits])

    @property
    def macro_f1(self) -> float:
        if not self.splits:
            return np.nan
        truth, predicted = self.pooled("truth"), self.pooled("predicted")
        mentions = np.bincount(np.concatenate([truth, predicted]))
        right = np.bincount(truth[truth == predicted], minlength=len(mentions))
        return float(np.mean(2 * right[mentions > 0] / mentions[mentions > 0]))

    def gain_over(self, baseline: "Result") -> tuple[float, float]:
        """The mean paired difference in accuracy, and the half-width of its 95% interval."""
        differences = self.accuracies - baseline.accuracies
        n = len(differences)
        between = differences.var(ddof=1) if n > 1 else 0.0
        if self.are_folds:  # they share training rows: the correction of Nadeau and Bengio (2003)
            variance, freedom = between * (1 / n + 1 / (n - 1)), n - 1
        else:  # draws score the same rows again, so the noise of those rows does not average out
            right = [(r.pooled("truth") == r.pooled("predicted")) * 1.0 for r in (self, baseline)]
            places = np.unique(self.pooled("rows"), return_inverse=True)[1]
            by_row = np.bincount(places, right[0] - right[1]) / np.bincount(places)
            variance = between / n + by_row.var() / len(by_row)
            freedom = n - 1 if n > 1 else max(len(by_row) - 1, 1)
        return float(differences.mean()), float(stdtrit(freedom, 0.975) * variance**0.5)


class LinkScore(NamedTuple):
    ranks: Floats  # for each hidden link: the share of unrelated rows that it beats, and a hit
    by_common_neighbours: Floats
    relations: Texts  # of each hidden link
    seconds: float


@dataclass(frozen=True, eq=False, repr=False)
class LinkResult(Result):
    """How well a method ranks hidden links.

    Attributes
    ----------
    auc : float
        The chance that a hidden link is nearer than a pair that is not linked; 0.5 is a guess.
        `accuracy`, `std` and `gain_over` refer to it.
    hits_at_10 : float
        The share of hidden links whose target is among the source's ten nearest unrelated rows.
    common_neighbours : LinkResult
        The same for a plain count of shared neighbours.
    """

    splits: list[Any] = field(default_factory=list)
    FIELDS: ClassVar = ("method", "auc", "hits_at_10", "std", "seconds")

    @property
    def accuracies(self) -> Floats:
        return np.array([split.ranks[:, 0].mean() for split in self.splits] or [np.nan])

    @property
    def auc(self) -> float:
        return self.accuracy

    @property
    def hits_at_10(self) -> float:
        return float(np.mean([split.ranks[:, 1].mean() for split in self.splits] or [np.nan]))

    @property
    def common_neighbours(self) -> "LinkResult":
        splits = [s._replace(ranks=s.by_common_neighbours, seconds=0.0) for s in self.splits]
        return replace(self, method="common_neighbours", splits=splits)

    def within(self, names: Sequence[str]) -> "LinkResult":
        """The scores on these relations' links alone."""
        chosen = [(split, np.isin(split.relations, names)) for split in self.splits]
        splits = [
            LinkScore(s.ranks[own], s.by_common_neighbours[own], s.relations[own], s.seconds)
            for s, own in chosen
            if own.any()
        ]
        return replace(self, splits=splits)

    @property
    def extent(self) -> str:
        ranked = sum(len(split.ranks) for split in self.splits)
        return f"{counted(len(self.splits), 'split')}, {counted(ranked, 'link')} ranked"

    def record(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.FIELDS}

    def _cells(self) -> dict[str, str]:
        return {"AUC": self._headline(), "hits at 10": f"{self.hits_at_10:.1%}"}

    def _yardstick(self) -> dict[str, str]:
        return {"method": "common_neighbours", **self.common_neighbours._cells()}


class Results(list[Result]):
    """A list of results that prints as a table."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each method."""
        return pd.DataFrame([{n: getattr(r, n) for n in (*r.FIELDS, "error")} for r in self])

    def __repr__(self) -> str:
        return self._shown().to_string(index=False)

    def _repr_html_(self) -> str:
        return self._shown().to_html(index=False, border=0)

    def _shown(self) -> pd.DataFrame:
        scored = [result for result in self if not result.error]
        rows = [{"method": r.method, **r._cells(), "fit": f"{r.seconds:.3f} s"} for r in scored]
        yardsticks = [result._yardstick() for result in scored[:1]]
        rows += [row for row in yardsticks if row["method"] not in [r.method for r in self]]
        rows += [{"method": r.method, "error": r.error} for r in self if r.error]
        return pd.DataFrame(rows).fillna("")


def contenders(results: Sequence[Result]) -> list[Result]:
    """The most accurate result, then those that it does not beat beyond noise."""
    best, *others = sorted(results, key=lambda result: -result.accuracy)
    leads = [best.gain_over(other) for other in others]
    return [best, *(o for o, (lead, noise) in zip(others, leads, strict=True) if lead <= noise)]
