"""Held-out scores of several methods on the same splits and the same columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from joblib import Parallel, delayed
from scipy.special import stdtrit

from metriclab.arrays import Floats, Ints
from metriclab.errors import InputError
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.study import Fit, Progress, Study, Trial
from metriclab.evaluation.transfer import TransferStudy
from metriclab.learners.registry import METHODS, check_methods


@dataclass(frozen=True, eq=False)
class SplitScore:
    rows: Ints
    truth: Ints
    predicted: Ints
    seconds: float
    majority: float  # the accuracy of always naming the training part's largest class


@dataclass(frozen=True, eq=False)
class Result:
    """One method's scores. If it failed, `error` says why and there are no splits."""

    method: str
    splits: list[SplitScore] = field(default_factory=list, repr=False)
    error: str | None = None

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


def contenders(results: Sequence[Result]) -> list[Result]:
    """The most accurate result, then those that it does not beat beyond noise."""
    best, *others = sorted(results, key=lambda result: -result.accuracy)
    leads = [best.gain_over(other) for other in others]
    return [best, *(o for o, (lead, noise) in zip(others, leads, strict=True) if lead <= noise)]


def score(
    study: Study,
    methods: Sequence[str],
    settings: Settings,
    *,
    tune: bool = False,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    skip: int = 0,
) -> list[Result]:
    """With `tune`, each split chooses its own settings from its training part: a nested score.

    The first `skip` splits are left out, for a caller that has fitted them already.
    """
    check_methods(list(methods), study.methods)
    if n_jobs == 0:
        raise InputError("The number of jobs must be 1 or more, or -1 for every core.")
    splits = range(skip, len(study.held_out(settings)))
    tune = tune and set(methods) != {"euclidean"}
    if tune and isinstance(study, TransferStudy):  # it tunes on the sources, which repeats share
        settings, tune = study.trial(settings, 0).tune(settings), False
    jobs = (delayed(_score_split)(study, methods, settings, split, tune) for split in splits)
    outcomes = []
    for outcome in Parallel(n_jobs, return_as="generator")(jobs):
        outcomes.append(outcome)
        if progress:
            progress(len(outcomes) / len(splits))
    results = []
    for method, scores in zip(methods, zip(*outcomes, strict=True), strict=True):
        error = next((one for one in scores if isinstance(one, str)), None)
        results.append(Result(method, [] if error else list(scores), error))
    return results


def score_fit(study: Study, settings: Settings, split: int, trial: Trial, fit: Fit) -> SplitScore:
    """A fit's answers for the rows that its split holds out."""
    rows = study.held_out(settings)[split]
    truth, known = study.data.codes[rows], trial.codes[trial.training_rows]
    majority = float(np.mean(truth == np.bincount(known).argmax()))
    predicted = trial.classify(fit, rows, settings.k).winners
    return SplitScore(rows, truth, predicted, fit.seconds, majority)


def _score_split(
    study: Study, methods: Sequence[str], settings: Settings, split: int, tune: bool
) -> list[SplitScore | str]:
    trial = study.trial(settings, split)
    settings = trial.tune(settings) if tune else settings
    outcomes: list[SplitScore | str] = []
    for method in methods:
        try:
            fit = trial.fit(METHODS[method], settings)
            outcomes.append(score_fit(study, settings, split, trial, fit))
        except InputError as error:
            outcomes.append(str(error))
        except Exception as error:  # one method failing must cost only its own row
            outcomes.append(f"{METHODS[method].title} failed with {type(error).__name__}: {error}")
    return outcomes
