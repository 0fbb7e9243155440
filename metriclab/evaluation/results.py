"""What a method scored on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from metriclab.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class SplitScore:
    rows: Ints
    truth: Ints
    predicted: Ints
    seconds: float
    majority: float  # the accuracy of always naming the training part's largest class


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

    def __repr__(self) -> str:
        scores = self.error or f"{self.accuracy:.1%} ± {100 * self.std:.1f}"
        return f"Result({self.method}: {scores})"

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
        differences, first = self.accuracies - baseline.accuracies, self.splits[0]
        n, between = len(differences), differences.var(ddof=1)
        if np.array_equal(first.rows, self.splits[-1].rows):
            # Repeats score the same rows, so the noise of those rows does not average out.
            right = [(r.pooled("truth") == r.pooled("predicted")) * 1.0 for r in (self, baseline)]
            by_row = (right[0] - right[1]).reshape(n, -1).mean(axis=0)
            variance = between / n + by_row.var() / len(by_row)
        else:
            # Folds share training rows: the correction of Nadeau and Bengio (2003).
            variance = between * (1 / n + 1 / (n - 1))
        return float(differences.mean()), float(stdtrit(n - 1, 0.975) * variance**0.5)


class Results(list[Result]):
    """A list of results that prints as a table."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each method."""
        names = ("method", "accuracy", "std", "macro_f1", "majority", "seconds", "error")
        return pd.DataFrame([{name: getattr(result, name) for name in names} for result in self])

    def __repr__(self) -> str:
        return self._shown().to_string(index=False)

    def _repr_html_(self) -> str:
        return self._shown().to_html(index=False, border=0)

    def _shown(self) -> pd.DataFrame:
        rows = [
            {"method": r.method, "accuracy": r.error}
            if r.error
            else {
                "method": r.method,
                "accuracy": f"{r.accuracy:.1%} ± {100 * r.std:.1f}",
                "macro-F1": f"{r.macro_f1:.1%}",
                "fit": f"{r.seconds:.3f} s",
            }
            for r in self
        ]
        rows += [{"method": "majority", "accuracy": f"{r.majority:.1%}"} for r in self if r.splits][
            :1
        ]
        return pd.DataFrame(rows).fillna("")


def contenders(results: Sequence[Result]) -> list[Result]:
    """The most accurate result, then those that it does not beat beyond noise."""
    best, *others = sorted(results, key=lambda result: -result.accuracy)
    leads = [best.gain_over(other) for other in others]
    return [best, *(o for o, (lead, noise) in zip(others, leads, strict=True) if lead <= noise)]
