"""Learning from every known label, for predictions now or for a model that is used later."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
import pandas as pd

from metriclab.arrays import Bools, Floats, Ints
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Memberships
from metriclab.errors import InputError
from metriclab.evaluation.job import Job
from metriclab.evaluation.transfer import TaskJob
from metriclab.evaluation.tuning import Progress, Tuner
from metriclab.evaluation.validation import VALIDATION_ROWS, Validation, held_out_folds
from metriclab.model import exemplars
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.model.exemplars import Exemplars
from metriclab.model.folds import check_scorable, deal
from metriclab.model.holdout import Holdout
from metriclab.model.lack import NO_LABELS, NO_LINKS, NOTHING
from metriclab.model.model import Model
from metriclab.model.places import kept
from metriclab.model.predictions import Answers, prediction_table
from metriclab.model.prior import Prior
from metriclab.model.recipe import Recipe
from metriclab.model.training import train
from metriclab.neighbours.calibration import Calibration
from metriclab.neighbours.vote import Ballot
from metriclab.threads import single_blas_thread

EXEMPLAR_KS = (1, 3, 7)
FEW_EXEMPLARS, MANY_EXEMPLARS = 100, 1000
OWN_CALIBRATION = 200  # checked rows, below which a task shares the calibration of all tasks
MAX_TUNED_TASKS = 3
MAX_GROUP_SUBSTITUTES = 2


@dataclass(frozen=True)
class Fitting:
    job: Job
    recipe: Recipe
    tune: bool = False
    fixed: frozenset[str] = frozenset()  # settings that tuning leaves alone
    progress: Progress | None = None

    @single_blas_thread()
    def predictions(self) -> pd.DataFrame:
        """The table of `predict`, indexed by row."""
        if not isinstance(self.job, TaskJob):
            check_scorable(self.job.data.codes, fewest=2)
        cases, parts = self._cases_of_blanks, []
        for case, check in zip(cases, self._checks(cases), strict=True):
            embedding = self._trained(case)
            ballot, kind = embedding.classify(case.wanted), embedding.model.target or str(case.lack)
            answers = Answers(kind, case.wanted, ballot, case.classes, embedding.k, check.of_rows)
            parts += _with_vote(embedding).with_prior(answers, self.job.data)
        return prediction_table(self.job.data, parts)

    @single_blas_thread()
    def model(self) -> Model:
        """A model for rows like the training rows. Checking it, and training its substitutes for
        other kinds of row, takes many times as long, so that waits until it is needed."""
        whole = self._evidence(self.job)
        own = (case for case in self._cases_of_blanks if _kind(case) == _kind(whole))
        main = self._trained(next(own, whole))
        has_labels = len(whole.training_rows) > 0
        usual = whole.gaps.among(whole.training_rows if has_labels else self.job.rows)
        early = []
        if whole.features.pipeline.encoder.texts_:  # a phrase is a row without links
            early = [self._trained(case) for case in islice(self._likely_cases(whole), 1)]
        model = replace(
            _with_vote(main),
            usual_gaps=usual if usual.names else None,
            substitutes=tuple(embedding.model for embedding in early),
            reading=self.job.data.reading,
        )
        model = replace(model, pending=partial(self._completed, model, main, whole))
        if (data := self.job.data) is self.job.cache.data:  # so that `similar` answers at once
            for one, embedding in zip((model, *model.substitutes), (main, *early), strict=True):
                kept(one, data, "points", embedding.points)
        return model

    @single_blas_thread()
    def _completed(self, model: Model, main: Embedding, whole: Evidence) -> Model:
        blanks = {_kind(case): case for case in self._cases_of_blanks}
        others: dict[object, Evidence] = {}
        for case in (main.evidence, *self._likely_cases(whole)):
            if _kind(case) not in blanks:
                others.setdefault(_kind(case), case)
        substitutes = []
        for cases in ([*blanks.values()], [*others.values()]):
            for case, check in zip(cases, self._checks(cases, with_exemplars=True), strict=True):
                if case is main.evidence:
                    model = _with_check(model, main, check)
                else:
                    own = self._trained(case)
                    substitutes.append(_with_check(_with_vote(own), own, check, main))
        return replace(model, substitutes=tuple(substitutes))

    def _trained(self, case: Evidence) -> Embedding:
        return _train(case, self._tuner(case)(self.recipe) if self.tune else self.recipe)

    @cached_property
    def _cases_of_blanks(self) -> list[Evidence]:
        """Each task with a blank label is the target in turn, unless the job names one."""
        jobs = [self.job]
        if isinstance(job := self.job, TaskJob) and job.target is None:
            targets = sorted(set(job.data.tasks[job.data.codes == UNKNOWN]))
            jobs = [job.aimed_at(target) for target in targets]
        return [case for job in jobs if len(job.blanks) for case in self._evidence(job).cases]

    @staticmethod
    def _evidence(job: Job) -> Evidence:
        codes = job.data.codes[job.rows]
        if isinstance(job, TaskJob):
            return job.evidence(None) if len(set(codes) - {UNKNOWN}) > 1 else job.pooled_evidence()
        # With no label at all, relations or judgements may teach.
        if not len(codes) or (job.cache.data.codes != UNKNOWN).any():
            check_scorable(codes, fewest=2)
        return job.evidence(None)

    def _likely_cases(self, whole: Evidence) -> Iterator[Evidence]:
        """The kinds of row that may come later: without links, without labelled neighbours, and in
        new groups."""
        rows, names = whole.training_rows, whole.gaps.names
        if not (names and self.recipe.plan.blocks):
            return
        yield whole.lacking(NO_LINKS, rows, Holdout(severed=tuple(names)))
        if not len(rows):
            return
        yield whole.lacking(NO_LABELS, rows, Holdout())
        groups = [name for name in names if isinstance(whole.relations[name], Memberships)]
        groups.sort(key=lambda name: -whole.relations[name].matrix.shape[1])
        for name in groups[:MAX_GROUP_SUBSTITUTES]:
            grouped = whole.lacking(NOTHING, rows, Holdout((name,)))
            held = deal(whole.codes, grouped.units, whole.seed, "groups")[0]
            lack = grouped.hiding(held).cases[0].lack
            if lack.relations:
                yield replace(grouped, lack=lack)

    def _checks(self, cases: Sequence[Evidence], with_exemplars: bool = False) -> list["_Check"]:
        """How each case's recipe does on held-out rows like those of the case."""
        budget = VALIDATION_ROWS // (len(cases) if self.job.transfer and cases else 1)
        checks = [self._check(case, budget, with_exemplars) for case in cases]
        if self.job.transfer and len(checks) > 1:
            shared = _calibration([answers for check in checks for answers in check.by_rows])
            for check in checks:
                if check.of_rows.n_checked < OWN_CALIBRATION:
                    check.of_rows = replace(check.of_rows, weights=shared.weights)
        return checks

    def _check(self, case: Evidence, budget: int, with_exemplars: bool) -> "_Check":
        tuner = self._tuner(case)
        # Ten folds leave training nearly all the labels, which matters for blanks that are there.
        are_blanks = len(case.wanted) and case.codes[case.wanted[0]] == UNKNOWN
        folds = tuner.twins[1:] or held_out_folds(case, "checking", 10 if are_blanks else 5, budget)
        return _Check(folds, tuner(self.recipe) if self.tune else self.recipe, with_exemplars)

    def _tuner(self, case: Evidence) -> Tuner:
        if self.job.transfer and len(tasks := self._cases_of_blanks) > MAX_TUNED_TASKS:
            # A typical task is tuned for all.
            case = sorted(tasks, key=lambda task: len(task.training_rows))[len(tasks) // 2]
        return Tuner(case, self.fixed, self.progress)


class _Check:
    """A recipe's answers for held-out labelled rows. Tuning did not see these folds."""

    def __init__(self, folds: Iterable[Validation], recipe: Recipe, with_exemplars: bool) -> None:
        self.by_rows: list[tuple[Floats, Bools]] = []
        by_exemplars: dict[tuple[int, int], list[tuple[Floats, Bools]]] = {}
        for evidence, rows, truth in folds:
            try:
                embedding = _train(evidence, recipe)
            except InputError:  # too few labels are left to learn from
                continue
            self.by_rows.append(_marked(embedding.classify(rows), truth))
            is_large = len(evidence.training_rows) > 5 * FEW_EXEMPLARS
            for budget in (FEW_EXEMPLARS, MANY_EXEMPLARS)[: with_exemplars * (1 + is_large)]:
                means, points = _exemplars(embedding, budget), embedding.points(rows)
                for k in EXEMPLAR_KS if len(means.codes) else ():
                    answers = _marked(means.classify(points, k), truth)
                    by_exemplars.setdefault((budget, k), []).append(answers)
        self.of_rows = _calibration(self.by_rows)

        def merit(choice: tuple[int, int]) -> float:
            """Many must gain a point, since they make a larger file that tells more of the data."""
            right = np.hstack([answers[1] for answers in by_exemplars[choice]])
            return right.mean() - 0.01 * (choice[0] == MANY_EXEMPLARS)

        best = max(by_exemplars, key=merit, default=(FEW_EXEMPLARS, 1))
        self.n_exemplars, self.exemplar_k = best
        self.of_exemplars = _calibration(by_exemplars.get(best, []))


def _kind(case: Evidence) -> object:
    return case.tasks.target_name if case.tasks else case.lack


def _train(case: Evidence, recipe: Recipe) -> Embedding:
    """Where there is too little to learn from, as with one label a class, distance stays plain."""
    try:
        return train(case, recipe)
    except InputError:
        if case.lack == NOTHING and (case.can_teach or not len(case.training_rows)):
            raise
        return train(case, recipe.without_learner())
    finally:
        case.forget_context()


def _marked(ballot: Ballot, truth: Ints) -> tuple[Floats, Bools]:
    return ballot.signs, ballot.winners == truth


def _calibration(answers: Sequence[tuple[Floats, Bools]]) -> Calibration:
    if not answers:
        return Calibration()
    return Calibration.fit(np.vstack([a[0] for a in answers]), np.hstack([a[1] for a in answers]))


def _exemplars(embedding: Embedding, budget: int, main: Embedding | None = None) -> Exemplars:
    evidence = embedding.evidence
    rows = evidence.training_rows
    rows = (rows if len(rows) else np.argsort(evidence.keys))[: exemplars.MAX_ROWS]
    anchors = main.points(rows) if main and not evidence.tasks else None
    return Exemplars.of(embedding.points(rows), evidence.codes[rows].clip(0), budget, anchors)


def _with_vote(embedding: Embedding) -> Model:
    n_labels = len(embedding.evidence.training_rows)
    prior = None if embedding.model.pipeline.has_context else Prior.of(embedding.evidence)
    k = embedding.k if n_labels else None
    return replace(embedding.model, k=k, n_labels=n_labels, prior=prior)


def _with_check(
    model: Model, embedding: Embedding, check: _Check, main: Embedding | None = None
) -> Model:
    if not (model.n_labels or main):
        return model
    means = _exemplars(embedding, check.n_exemplars, main)
    means = replace(means, k=check.exemplar_k, calibration=check.of_exemplars)
    return replace(model, calibration=check.of_rows, exemplars=means)
