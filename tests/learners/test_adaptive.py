"""TML under `auto`: a pull that follows the evidence, and an Ω that the user can set."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsClassifier

import metriclab
from metriclab import TML, InputError
from metriclab.evaluation.request import job_of
from metriclab.model.training import train
from metriclab.solvers.omega import correlation_form

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def digits():
    return metriclab.load_sample("lookalike_digits")


def accuracies(data, methods, **settings):
    return [r.accuracy for r in metriclab.evaluate(data, methods, tune=False, **settings)]


def row_of(learner):
    return dict(zip(learner.tasks_, correlation_form(learner.omega_)[-1, :-1], strict=False))


def test_no_image_is_in_two_tasks(digits):
    assert not digits.features.duplicated().any()
    for task in digits.task_names:
        assert set(digits.labels[digits.tasks == task]) == set(task.split("/"))


@pytest.mark.parametrize(("count", "least"), [(3, 0.92), (6, 0.95)])
def test_related_sources_carry_a_target_with_a_few_labels(digits, count, least):
    euclidean, transferred = accuracies(digits, ["euclidean", "tml_labels"], n_labels=count)
    assert euclidean < 0.82 and transferred > least


@pytest.mark.parametrize("count", [3, 6])
def test_unrelated_sources_do_no_harm(digits, count):
    *alone, transferred = accuracies(
        digits, ["euclidean", "rdml", "tml_labels"], n_labels=count, sources=("0/6", "4/7")
    )
    assert transferred > max(alone) - 0.01


def test_learning_omega_beats_trusting_unrelated_sources(planted):
    settings = {"n_labels": 10, "sources": ("negative", "unrelated"), "target": "target"}
    [learned], [alike] = (
        accuracies(planted, "tml_labels", omega=omega, **settings) for omega in ("learned", "alike")
    )
    assert learned > alike + 0.05


def test_the_default_finds_the_planted_signs_on_every_draw(planted):
    job = job_of(planted).but(target="target")
    for split in range(10):
        row = row_of(train(job.evidence(split), job.recipe()).model.learner)
        assert row["positive"] > 0.8 and row["negative"] < -0.15 and abs(row["unrelated"]) < 0.1


def test_the_learned_entries_given_back_give_the_same_metric(digits):
    job = job_of(digits).but(n_labels=6)
    learned = train(job.evidence(0), job.recipe()).model
    given = train(job.evidence(0), job.recipe(omega=row_of(learned.learner))).model
    assert_allclose(given.metric, learned.metric, atol=1e-4 * learned.metric.max())


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_a_given_omega_is_valid_steers_the_metric_and_is_saved(planted, preset, tmp_path):
    job = job_of(planted).but(target="target", n_labels=4, preset=preset)
    for source, axis in (("negative", 1), ("unrelated", 2)):
        model = train(job.evidence(0), job.recipe(omega={source: 1}, n_constraints=200)).model
        assert model.metric.diagonal().argmax() == axis
    model = metriclab.fit(planted, preset=preset, target="target", omega="alike", n_constraints=50)
    omega = model.learner.omega_
    assert omega.trace() == pytest.approx(1) and np.linalg.eigvalsh(omega)[0] > -1e-12
    assert_allclose(list(row_of(model.learner).values()), 3**-0.5)
    metriclab.save_model(model, tmp_path / "model.npz")
    assert metriclab.load_model(tmp_path / "model.npz").settings["omega"] == "alike"


def test_edited_entries_survive_the_model_file(planted, tmp_path):
    model = metriclab.fit(planted, target="target", omega={"positive": 0.5}, tune=False)
    metriclab.save_model(model, tmp_path / "model.npz")
    assert metriclab.load_model(tmp_path / "model.npz").settings["omega"] == (("positive", 0.5),)


@pytest.mark.parametrize(
    ("omega", "message"),
    [
        ("same", "alike"),
        (np.eye(2), "dict"),
        ({"positive": 2}, "from −1 to 1"),
        ({"positive": np.nan}, "from −1 to 1"),
        ({"postive": 1}, "not a source"),
    ],
)
def test_a_bad_omega_is_named(planted, omega, message):
    with pytest.raises(InputError, match=message):
        metriclab.fit(planted, target="target", omega=omega)


def test_the_paper_preset_solves_the_papers_problem(planted):
    job = job_of(planted).but(target="target", preset="paper")
    learner = train(job.evidence(0), job.recipe(n_constraints=200)).model.learner
    assert not learner.adaptive and learner.solution_.converged


rng = np.random.default_rng(0)
Y, TASKS = np.arange(24) % 2, np.arange(24) // 8
POINTS = rng.normal(size=(24, 3)) + 3 * Y[:, None]
AWKWARD = {
    "one column": (POINTS[:, :1], Y),
    "more columns than rows": (rng.normal(size=(24, 40)), Y),
    "a constant column": (np.column_stack([POINTS, np.ones(24)]), Y),
    "each class one point": (np.eye(2)[Y], Y),
    "all rows alike": (np.ones((24, 2)), Y),
    "one row a class": (POINTS, np.arange(24) % 8),
    "a source of one point": (POINTS * (TASKS > 0)[:, None], Y),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("omega", ["learned", "alike", {0: -1}], ids=str)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_awkward_tasks_give_a_valid_metric(case, omega):
    learner = TML(adaptive=True, omega=omega, max_iter=5).fit(*AWKWARD[case], TASKS, 2)
    assert np.isfinite(learner.metric_).all() and np.isfinite(learner.omega_).all()
    assert learner.metric_.trace() > 0


def test_one_related_source_is_found_among_forty():
    rng = np.random.default_rng(0)
    tasks, labels = np.arange(41).repeat(100), np.arange(4100) % 2
    axes = np.where(np.isin(tasks, (27, 40)), 0, 1 + tasks % 9)
    X = rng.normal(size=(4100, 10)) + 5 * labels[:, None] * np.eye(10)[axes]
    row = row_of(TML(adaptive=True).fit(X[:4010] / 4, labels[:4010], tasks[:4010], 40))
    assert row.pop(27) > 0.8 and max(map(abs, row.values())) < 0.3


def test_many_labels_do_not_squeeze_away_a_direction_that_parts_lumps_of_one_class():
    points = np.random.default_rng(0).normal(size=(1000, 4))
    labels = (points[:, 0] + 0.6 * np.sign(points[:, 1] * points[:, 2]) > 0).astype(int)
    learner = TML(5e-3, 5e-3 * 6 / 500, adaptive=True).fit(points[:500] / 2, labels[:500])
    known, new = np.split(learner.transform(points / 2), 2)
    assert KNeighborsClassifier().fit(known, labels[:500]).score(new, labels[500:]) > 0.87
