"""Overfitting, its two cures, and the paper's optimiser on its way to the optimum."""

from functools import cache
from typing import Any

import numpy as np
import streamlit as st
from sklearn.base import clone

from metriclab.arrays import Floats
from metriclab.constraints.triplets import label_triplets
from metriclab.data.labels import label_names
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.lessons.learning import descent_figure, sweep_figure
from metriclab.explore.figures.style import BLUE, GREY, Figure
from metriclab.learners.tasks import mean_triplet_loss
from metriclab.model.training import train
from metriclab.solvers.stochastic import BATCH_SIZE, Steps
from metriclab.ui.lessons.alpha import RELATIONS, SAMPLE
from metriclab.ui.lessons.layout import show_formula, show_plots, suggest
from metriclab.ui.panels.scores import show_scores
from metriclab.ui.widgets.live import LiveSliders, Slider, Values, chart
from metriclab.ui.widgets.state import PageState
from metriclab.ui.workspaces import sample_workspace

TITLE = "λ and the number of constraints"
SETTINGS = {"preset": "paper", "alpha": 0, "without": tuple(RELATIONS)}
LAMS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
COUNTS = (10, 20, 50, 100, 200, 500, 1000)
SLIDERS = (
    Slider("lam", "λ (lambda)", "The price of a large M.", LAMS, 0.01),
    Slider("n_constraints", "Number of constraints", "Triplets to learn from.", COUNTS, 100),
)
HELD_OUT_TRIPLETS = 1000
N_STEPS = 1000
FRAME_SECONDS = 0.1


def show(state: PageState) -> None:
    workspace = sample_workspace(SAMPLE)
    with st.sidebar:
        sliders = LiveSliders(state, SLIDERS)
    suggest(
        "At 100 constraints, raise λ from 0.01 to 3. Training accuracy falls, and held-out "
        "accuracy rises. By λ = 100 it has fallen again.",
        "Go back to λ = 0.01 and take 1,000 constraints. Most of the gap closes.",
        "Press **Play** at λ = 1, then at 0.01, where the optimiser ends much further "
        "from the optimum.",
    )
    st.markdown(
        "With few constraints and a small λ, M can put every training triplet in the right order "
        "by leaning on noise, and then does worse on held-out rows. That is overfitting. "
        "More constraints cure it, and a larger λ eases it. Here only the labels give triplets."
    )
    with st.spinner("Training at every setting…"):
        grid = _accuracy_grid()

    def figures(values: Values) -> dict[str, Figure]:
        lam, count = values["lam"], values["n_constraints"]
        by_lam, by_count = grid[:, COUNTS.index(count)], grid[LAMS.index(lam)]
        return {
            "by_lam": _sweep(f"With {count:,} constraints", "λ", LAMS, lam, by_lam),
            "by_count": _sweep(f"With λ = {lam:g}", "constraints", COUNTS, count, by_count),
            "descent": _descent(values, state.memory.get("snapshot", 0)),
        }

    captions = {
        "by_lam": "The share of triplets in the right order, ± its spread over the folds.",
        "by_count": "The gap between the curves is overfitting. The dotted line is your setting.",
    }
    playing = state.memory.get("playing", False)
    player = st.fragment(_player, run_every=FRAME_SECONDS if playing else None)
    show_plots(sliders, figures, captions, lambda: player(state, sliders.values, playing))
    side = _side(**sliders.values)
    embedding = workspace.embedding(side)
    learner = embedding.model.learner
    loss = mean_triplet_loss(embedding.columns.values, learner.triplets_).loss(learner.metric_)
    formula = (
        rf"\frac{{1}}{{{learner.n_constraints}}} \sum_t \text{{loss}}_t"
        r" + \frac{\lambda}{2} \|M\|^2"
        rf" = {loss:.3f} + \frac{{{learner.lam:g}}}{{2}} \cdot {np.sum(learner.metric_**2):.4f}"
        rf" = {learner.objective_:.3f} \quad \text{{at the exact optimum}}"
    )
    with show_formula(formula):
        show_scores(workspace, [side.using("euclidean"), side])


def _player(state: PageState, values: Values, is_timed: bool) -> None:
    memory, last = state.memory, len(_steps(**values).numbers) - 1
    shown = memory.get("snapshot", 0)
    playing = memory["playing"] = memory.get("playing", False) and shown < last
    if playing != is_timed:
        st.rerun()  # only a run of the whole page starts or stops the fragment's timer
    chart("descent", _descent(values, shown), live=True)
    st.caption(f"The paper's optimiser sees {BATCH_SIZE} triplets a step. Lower is better.")
    row = st.container(horizontal=True)

    def button(label: str, hint: str, snapshot: int, plays: bool = False, **options: Any) -> None:
        row.button(
            label, help=hint, on_click=lambda: memory.update(snapshot=snapshot, playing=plays),
            **options,
        )  # fmt: skip

    if playing:
        button("Pause", "Stop at this step.", shown, type="primary")
        memory["snapshot"] = shown + 1
    else:
        button("Play", "Run the optimiser.", shown % last, plays=True, type="primary")
    button("Step", "Go to the next recorded step.", shown + 1, disabled=shown == last)
    button("Reset", "Start again from the Euclidean metric.", 0)


def _side(lam: float, n_constraints: int) -> Experiment:
    return sample_workspace(SAMPLE).experiment(
        "mrml", "Learned metric", lam=lam, n_constraints=n_constraints, **SETTINGS
    )


@cache
def _accuracy_grid() -> Floats:
    """Every pair of stops, ahead of time: a curve takes too many fits for a drag."""
    return np.array([[_triplet_accuracies(lam, count) for count in COUNTS] for lam in LAMS])


def _triplet_accuracies(lam: float, n_constraints: int) -> Floats:
    """For each fold, the share in the right order of its own triplets and of held-out rows'."""
    side, shares = _side(lam, n_constraints), []
    for split, held in enumerate(side.job.held_out):
        embedding = train(side.job.evidence(split), side.recipe)
        X, learner = embedding.columns.values, embedding.model.learner
        rng = np.random.default_rng(split)
        unseen = held[label_triplets(side.job.data.codes[held], HELD_OUT_TRIPLETS, rng)]
        shares.append(
            [
                np.mean(mean_triplet_loss(X, triplets).values(learner.metric_) > 0)
                for triplets in (learner.triplets_, unseen)
            ]
        )
    return np.array(shares)


def _sweep(
    title: str, setting: str, stops: tuple[float, ...], present: float, shares: Floats
) -> Figure:
    training, held_out = np.moveaxis(shares, -1, 0)
    curves = {"training": (GREY, training), "held out": (BLUE, held_out)}
    return sweep_figure(
        title, setting, stops, present, curves, measure="triplet accuracy", lowest=0.6
    )


@cache  # bounded by the sliders' stops
def _steps(lam: float, n_constraints: int) -> Steps:
    """The optimiser's run on the triplets of the exact fit."""
    embedding = sample_workspace(SAMPLE).embedding(_side(lam, n_constraints))
    evidence, learner = embedding.evidence, clone(embedding.model.learner)
    learner.set_params(solver="sgd", max_iter=N_STEPS)
    return learner.fit(
        embedding.columns.values, label_names(evidence.codes, evidence.classes)
    ).steps_


def _descent(values: Values, shown: int) -> Figure:
    optimum = sample_workspace(SAMPLE).embedding(_side(**values)).model.learner.objective_
    return descent_figure(_steps(**values), shown, optimum)
