"""The solver against CVXPY with SCS, on large problems, and against NCA."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.stats import gmean
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import scale

import metriclab
from benchmarks.harness import Row, data_folder, load, print_table, seconds
from metriclab.constraints.hinges import Constraints
from metriclab.context.rescal import rescal_factors
from metriclab.evaluation.request import job_of
from metriclab.model.training import train
from metriclab.neighbours.vote import vote
from tests.oracles import metric_problem


def random_links(n: int, seed: int = 0) -> dict[str, sparse.csr_array]:
    return {"random": sparse.random_array((n, n), density=3 / n, format="csr", rng=seed)}


def against_scs() -> Iterator[Row]:
    """`fit` is timed whole, sampling included; SCS only on `solve`, with the problem stated."""
    ratios = []
    for loader in (load_wine, load_breast_cancer):
        X, y = loader(return_X_y=True)
        X, relations = scale(X), random_links(len(X))
        for count in (200, 2000):
            learner = metriclab.MRML(n_constraints=count)
            ours = seconds(partial(learner.fit, X, y, relations), 15)
            constraints = Constraints.from_triplets(X, learner.triplets_, learner.triplet_weights_)
            problems = [metric_problem(constraints, learner.lam)[0] for _ in range(4)]
            reached = []
            theirs = seconds(
                lambda todo=problems, done=reached: done.append(todo.pop().solve("SCS")), 3
            )
            assert abs(learner.objective_ / reached[0] - 1) < 2e-3
            ratios.append(theirs / ours)
            what = f"`MRML.fit` against CVXPY with SCS, {X.shape[1]} features, {count:,} triplets"
            yield what, f"{ratios[-1]:.0f}× ({1000 * ours:.1f} ms)"
    yield "The geometric mean of those", f"{gmean(ratios):.0f}×"


def large_problems() -> Iterator[Row]:
    for width, count in ((30, 100_000), (256, 2000)):
        X, y = make_classification(5000, width, n_informative=10, n_classes=4, random_state=1)
        fit = partial(metriclab.MRML(n_constraints=count).fit, scale(X), y, random_links(len(X)))
        yield (
            f"`MRML.fit`, {width} features, {count:,} constraints",
            f"{seconds(fit):.2f} s",
        )
    rng = np.random.default_rng(1)
    X, tasks = rng.normal(size=(50 * 200, 20)) / 20**0.5, np.arange(50).repeat(200)
    directions = rng.normal(size=(50, 3)) @ rng.normal(size=(3, 20))
    fit = partial(metriclab.MTML().fit, X, np.vecdot(X, directions[tasks]) > 0, tasks)
    yield "`MTML.fit`, 50 tasks of 200 rows, 20 features", f"{seconds(fit, 1):.1f} s"


def against_nca(folder: Path, name: str) -> Iterator[Row]:
    """One fold. NCA gets the same encoded features; our time includes the context."""
    job = job_of(load(folder, name))
    evidence, rows, codes = job.evidence(0), job.held_out[0], job.data.codes
    X, known = evidence.features.values, evidence.training_rows
    nca = NeighborhoodComponentsAnalysis()
    # A copy of the features has no context cached.
    fresh = (replace(evidence.hiding(rows), features=replace(evidence.features)) for _ in range(6))
    ours = seconds(lambda: train(next(fresh), job.recipe()))
    theirs = seconds(lambda: nca.fit(X[known], codes[known]), 1)
    our_votes = train(evidence, job.recipe()).classify(rows)
    their_votes = vote(nca.transform(X[known]), codes[known], nca.transform(X[rows]))
    right = [f"{np.mean(votes.winners == codes[rows]):.1%}" for votes in (our_votes, their_votes)]
    measured = f"{theirs / ours:.0f}× ({ours:.2f} s); {' against '.join(right)}"
    yield (
        f"One `auto` fit against scikit-learn's NCA, {name}",
        measured,
    )


def measure(folder: Path) -> Iterator[Row]:
    yield from against_scs()
    yield from large_problems()
    yield from against_nca(folder, "elite_paper")
    yield from against_nca(folder, "cora")
    factorise = partial(rescal_factors, load(folder, "elite_paper").relations, 50)
    yield "RESCAL at rank 50, elite_paper", f"{seconds(factorise, 1):.1f} s"


if __name__ == "__main__":
    print_table(measure(data_folder(__doc__)))
