"""The one way in which any learner is trained."""

import time
from inspect import signature
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.columns.pipeline import Columns
from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.learners.reuse import Reuse
from metriclab.learners.tasks import LabelledTask, Tasks
from metriclab.memo import Memo
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.model.model import Model
from metriclab.model.recipe import Recipe
from metriclab.threads import single_blas_thread

PREVIEW_TOLERANCE = 5e-3
VANISHED = 1e-6  # a mean squared distance, where the margin is 1


@single_blas_thread()
def train(evidence: Evidence, recipe: Recipe, start: Embedding | None = None) -> Embedding:
    """`start` warm-starts a preview, which is looser and not repeatable."""
    columns, learner, seconds = evidence.columns(recipe.columns), None, 0.0
    is_blind = not columns.covariance.any()
    if recipe.learns and not (is_blind and evidence.lack.links):  # then the largest class wins
        if is_blind:
            raise InputError(
                "No feature tells one row from another, so there is no metric to learn."
            )
        facts = evidence.facts(recipe.plan)
        learner = recipe.method.build(recipe.values(facts), facts, recipe.preset, recipe.seed)
        earlier = start.model.learner if start else None
        order = None if evidence.tasks else evidence.order  # which only relations need
        reuse = Reuse(evidence.memo(recipe.plan, lambda: Memo(4)), evidence.tasks, earlier, order)
        started = time.perf_counter()
        _fit(learner, columns.values, evidence, reuse, recipe.preset)
        seconds = time.perf_counter() - started
        _check_not_vanished(learner, columns)
    target = evidence.tasks.target_name if evidence.tasks else None
    model = Model(recipe, columns.pipeline, learner, target, evidence.lack, evidence.classes)
    return Embedding(model, evidence, columns, seconds)


def _fit(learner: Any, X: Floats, evidence: Evidence, reuse: Reuse, preset: str) -> None:
    """A learner is given what its `fit` has a keyword for."""
    takes, tasks = signature(learner.fit).parameters, evidence.tasks
    extra: dict[str, Any] = {"reuse": reuse} if "reuse" in takes else {}
    if extra and reuse.earlier is not None and hasattr(learner, "tol"):
        learner.tol = PREVIEW_TOLERANCE
    if "guessed" in takes and preset == "auto" and evidence.guessed is not None:
        extra["guessed"] = _with_gaps(evidence.guessed)
    if "relations" in takes:
        if "pairs" in takes and evidence.pairs is not None:
            extra["pairs"] = evidence.pairs
        learner.fit(X, _with_gaps(evidence.codes), relations=evidence.relations, **extra)
    elif "tasks" in takes and tasks and not extra:
        rows, codes, names = _end_to_end(tasks)
        target = {"target": tasks.target_name} if "target" in takes else {}
        learner.fit(X[rows], _with_gaps(codes), tasks=names, **target)
    else:
        if len(rows := evidence.training_rows) < 2:
            raise InputError("This method learns from labels, and has none to learn from here.")
        learner.fit(X[rows], evidence.codes[rows], **extra)


def until_taught(evidence: Evidence, recipe: Recipe) -> Recipe:
    """Plain distance while there is nothing to learn from, so that a person can start to teach."""
    return recipe if evidence.can_teach else recipe.without_learner()


def takes_judgements(recipe: Recipe) -> bool:
    """Whether the learner can use judged pairs beside its labels and relations."""
    if not recipe.learns:
        return False
    return {"relations", "pairs"} <= set(signature(recipe.method.unfitted().fit).parameters)


def _with_gaps(codes: Ints) -> Floats:
    return np.where(codes == UNKNOWN, np.nan, codes)


def _end_to_end(tasks: Tasks) -> tuple[Ints, Ints, np.ndarray]:
    """The rows of all tasks, their codes and their tasks' names."""
    parts = [*tasks.sources.values(), tasks.target]
    labelled = [task for task in parts if isinstance(task, LabelledTask)]
    if len(labelled) < len(parts):
        raise InputError("This method needs tasks with labels, and cannot take relations as tasks.")
    names = np.repeat(np.array(tasks.names, dtype=object), [len(task.rows) for task in labelled])
    return np.hstack([t.rows for t in labelled]), np.hstack([t.codes for t in labelled]), names


def _check_not_vanished(learner: Any, columns: Columns) -> None:
    if hasattr(learner, "duality_gap_") and np.vdot(learner.metric_, columns.covariance) < VANISHED:
        cause = (
            "λ₂ pulls it towards sources that disagree with the target"
            if hasattr(learner, "omega_")
            else "the constraints join unlike rows, as a misleading relation does at α = 1"
        )
        raise InputError(
            "The metric vanished: the best M is zero, so all distances are. "
            f"Either λ is too large, or {cause}."
        )
