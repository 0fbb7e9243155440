"""Teach a metric by hand, with no labels and no links."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import streamlit as st

from metriclab.arrays import Ints
from metriclab.data.dataset import RelationalData
from metriclab.data.judgements import judged_rows
from metriclab.data.labels import UNKNOWN
from metriclab.explore.before_after import BeforeAfter, View
from metriclab.explore.figures.curves import bars_figure
from metriclab.explore.figures.lessons.learning import HEIGHT
from metriclab.explore.figures.scatter import embedding_figure
from metriclab.explore.plotted import PlottedRows
from metriclab.explore.workspace import Workspace
from metriclab.model.embedding import Embedding
from metriclab.neighbours.search import nearest_others
from metriclab.ui.lessons.layout import suggest
from metriclab.ui.panels.teaching import Teaching
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.state import PageState

TITLE = "Teach a metric by hand"
N_ROWS, N_COLUMNS, TELLING = 150, 12, 4
COLOURS = ("blue", "orange", "green")


def show(state: PageState) -> None:
    suggest(
        "Two points are picked for you. Say whether their colours are **Alike** or **Not alike**.",
        "Go on for a dozen pairs. One column's bar grows, and the colours part.",
        "Click a point, shift-click others of its colour, and call them alike at once.",
        "Give a few wrong answers, then **Undo** them.",
    )
    st.markdown(
        f"You can see each point's colour. The metric cannot: it has {N_COLUMNS} columns, of which "
        "one follows the colour, and no labels or links. It learns only from what you say."
    )
    truth, workspace = _points()
    judgements = state.memory.get("judgements", ())
    after = workspace.experiment(judgements=judgements)
    pair = BeforeAfter(workspace, (after.using("euclidean"), after), View(), state.memory)
    if not len(pair.selected):
        pair.select(_pair_to_ask(truth.codes, len(judgements)).tolist())
    marks = replace(pair.marks(1), groups=PlottedRows(truth, pair.plotted.rows).by_class())
    space, weights = st.container(key="plots_taught").columns([3, 2])
    with space:
        figure = embedding_figure(pair.pictures[1], marks, "The space as it now is", height=HEIGHT)
        figure["layout"]["showlegend"] = False  # the classes are named after their colours
        chart("taught", figure, on_pick=pair.select)
    with weights:
        diagonal = pair.after.model.metric.diagonal()
        shares = {"weight": 100 * diagonal / diagonal.sum()}
        names = pair.after.columns.names
        chart(
            "taught_weights", bars_figure(shares, names, "What counts", "% of the weight", HEIGHT)
        )
    chosen = " and ".join(truth.class_names(truth.codes[pair.selected[:2]]))
    st.markdown(f"The marked points are **{chosen}**." if len(pair.selected) == 2 else "")
    Teaching(pair, lambda kept: state.memory.update(judgements=kept)).show(with_classes=False)
    unjudged = np.setdiff1d(np.arange(N_ROWS), judged_rows(truth, judgements))
    if len(unjudged):
        with st.container(key="scores", horizontal=True):
            hint = "The share of the ten nearest neighbours that have a point's own colour."
            for title, embedding in (("Before", pair.before), ("Taught", pair.after)):
                share = _neighbours_right(embedding, truth.codes, unjudged)
                note = f"neighbours right, for {len(unjudged)} unjudged points"
                st.metric(title, f"{share:.0%}", delta_description=note, help=hint)


@cache
def _points() -> tuple[RelationalData, Workspace]:
    """The data with its colours, and a workspace of the same data without them."""
    rng = np.random.default_rng(0)
    codes, values = np.arange(N_ROWS) % len(COLOURS), rng.normal(size=(N_ROWS, N_COLUMNS))
    values[:, TELLING] += 6 * codes
    ids = np.array([f"point {number + 1}" for number in range(N_ROWS)], dtype=object)
    features = pd.DataFrame(values, columns=[f"x{number + 1}" for number in range(N_COLUMNS)])
    truth = RelationalData(ids=ids, names=ids, features=features, codes=codes, classes=COLOURS)
    return truth, Workspace(replace(truth, codes=np.full(N_ROWS, UNKNOWN), classes=()))


def _pair_to_ask(codes: Ints, turn: int) -> Ints:
    """About two in three have one colour, since alike pairs teach most."""
    rng = np.random.default_rng([turn, 1])
    first = rng.integers(N_ROWS)
    is_other = (codes == codes[first]) == (rng.random() < 2 / 3)
    is_other[first] = False
    return np.array([first, rng.choice(np.flatnonzero(is_other))])


def _neighbours_right(embedding: Embedding, codes: Ints, rows: Ints) -> float:
    return float(np.mean(codes[nearest_others(embedding.points(), rows, 10)] == codes[rows, None]))
