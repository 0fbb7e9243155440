"""What α does when the relation is helpful, useless or misleading."""

from functools import cache

import numpy as np
import streamlit as st

from metriclab.arrays import Floats
from metriclab.constraints.triplets import LABELS
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.lessons.learning import HEIGHT, sweep_figure, weights_figure
from metriclab.explore.figures.scatter import embedding_figure
from metriclab.explore.figures.style import BLUE, GREY, RED, Figure
from metriclab.explore.projection import frame, principal_view
from metriclab.learners.parameters import even_stops
from metriclab.learners.tasks import mean_triplet_loss
from metriclab.ui.lessons.layout import show_formula, show_plots, suggest
from metriclab.ui.panels.scores import show_scores
from metriclab.ui.widgets.live import LiveSliders, Slider, Values
from metriclab.ui.widgets.state import PageState
from metriclab.ui.workspaces import sample_workspace

TITLE = "α: labels against relations"
SAMPLE = "three_relations"
RELATIONS = {"helpful": BLUE, "useless": GREY, "misleading": RED}
ALPHAS = even_stops(0, 1, 21)
SWEPT = ALPHAS[::4]
N_LABELS = 9
DRAWN_LINKS = 45


def show(state: PageState) -> None:
    workspace = sample_workspace(SAMPLE)
    with st.sidebar:
        relation = state.choice(
            st.radio, "relation", "Relation", list(RELATIONS), "helpful",
            help="The one relation that gives triplets.",
        )  # fmt: skip
        hint = "0 learns from the labels, 1 from the relation."
        sliders = LiveSliders(state, [Slider("alpha", "α (alpha)", hint, ALPHAS, 0)])
    suggest(
        "Drag α from 0 to 0.8. Nine labels only hint at the signals; the links single them out. "
        "The classes part, and accuracy rises.",
        "Choose **misleading**. The weight moves to the decoys, and the classes mix.",
        "Choose **useless**. Random links teach nothing, and only drown out the labels.",
    )
    st.markdown(
        "MRML takes triplets from labels and from links, and α weighs their mean losses ℓ. Only "
        f"{N_LABELS} points have a label, and the classes differ only in two *signal* features. "
        "The **helpful** relation mostly links classmates, **useless** links at random, and "
        "**misleading** links points with similar *decoy* features."
    )
    plotted = workspace.plotted(workspace.job)
    links = plotted.links(relation)[:DRAWN_LINKS]
    upright = principal_view(workspace.embedding(_side("helpful", 1)).points())

    def figures(values: Values) -> dict[str, Figure]:
        embedding = workspace.embedding(_side(relation, values["alpha"]))
        picture = frame(principal_view(embedding.points()), upright)
        groups = plotted.by_class()
        marks = plotted.marks(groups, embedding, np.empty(0, dtype=np.intp), links)
        space = embedding_figure(picture, marks, "The learned space", height=HEIGHT)
        space["layout"]["legend"] = {"orientation": "h", "yref": "container", "y": 0}
        return {
            "space": space,
            "weights": weights_figure(embedding.model.metric, embedding.columns.names),
            "by_alpha": sweep_figure(
                "Accuracy against α", "α", SWEPT, values["alpha"], _curves(), lowest=0.3, log=False
            ),
        }

    captions = {
        "space": "Colours are classes, diamonds have labels, and lines are some of the links.",
        "weights": "The longer a bar, the more that feature counts in a distance.",
        "by_alpha": "Each relation on its own, ± the spread over draws. The dotted line is your α.",
    }
    show_plots(sliders, figures, captions)
    side = _side(relation, sliders.values["alpha"])
    with show_formula(_objective(side, relation)):
        show_scores(workspace, [side.using("euclidean"), side])


def _side(relation: str, alpha: float) -> Experiment:
    others = tuple(name for name in RELATIONS if name != relation)
    return sample_workspace(SAMPLE).experiment(
        "mrml",
        "Learned metric",
        preset="paper",
        n_constraints=1000,
        alpha=alpha,
        without=others,
        n_labels=N_LABELS,
        k=None,
    )


@cache
def _curves() -> dict[str, tuple[str, Floats]]:
    workspace = sample_workspace(SAMPLE)
    return {
        name: (
            colour,
            np.array([workspace.result(_side(name, alpha)).accuracies for alpha in SWEPT]),
        )
        for name, colour in RELATIONS.items()
    }


def _objective(side: Experiment, relation: str) -> str:
    embedding, alpha = sample_workspace(SAMPLE).embedding(side), side.settings["alpha"]
    learner = embedding.model.learner
    labels, links = (
        mean_triplet_loss(embedding.columns.values, learner.triplets_[part]).loss(learner.metric_)
        for part in (learner.triplet_origins_ == LABELS, learner.triplet_origins_ != LABELS)
    )
    return (
        rf"(1 - \alpha)\, \ell_\text{{labels}} + \alpha\, \ell_\text{{{relation}}}"
        r" + \frac{\lambda}{2} \|M\|^2"
        rf" = {1 - alpha:.2f} \cdot {labels:.2f} + {alpha:.2f} \cdot {links:.2f}"
        rf" + \frac{{{learner.lam:g}}}{{2}} \cdot {np.sum(learner.metric_**2):.2f}"
        rf" = {learner.objective_:.2f}"
    )
