"""The figures of a notebook."""

from typing import Any, Literal

import numpy as np
from plotly.graph_objects import Figure
from plotly.subplots import make_subplots

from metriclab.columns.pipeline import ColumnPipeline
from metriclab.data.dataset import Dataset, TaskData
from metriclab.errors import InputError
from metriclab.evaluation.api import fit
from metriclab.explore.figures.matrices import omega_figure
from metriclab.explore.figures.scatter import Marks, embedding_figure
from metriclab.explore.figures.style import plain
from metriclab.explore.manifold import manifold_view
from metriclab.explore.plotted import PlottedRows
from metriclab.explore.projection import frame, principal_view
from metriclab.model.model import Model


def plot(
    data: Dataset, model: Model | None = None, projection: Literal["PCA", "UMAP", "t-SNE"] = "PCA"
) -> Figure:
    """The rows before and after learning, side by side and coloured by class.

    The model has seen the labels that it was fitted on, so those rows look better sorted than new
    ones would. `evaluate` gives the fair figure.

    Parameters
    ----------
    data : data set
        Above 5,000 rows a stratified sample is drawn. Of tasks, the model's target is.
    model : Model, optional
        By default one is fitted, without tuning.
    projection : "PCA", "UMAP" or "t-SNE"

    Examples
    --------
    >>> figure = metriclab.plot(data, metriclab.fit(data, tune=False))
    >>> figure.show()  # doctest: +SKIP
    """
    if projection not in ("PCA", "UMAP", "t-SNE"):
        raise InputError(f"The projection must be PCA, UMAP or t-SNE, not {projection!r}.")
    model = model or fit(data, tune=False)
    rows = np.arange(len(data))
    if isinstance(data, TaskData) and model.target in data.task_names:
        rows = rows[data.tasks == model.target]
    plotted = PlottedRows(data, rows)
    marks = Marks(plotted.rows, plotted.hover, plotted.rows < 0, plotted.by_class())
    titles = "Before: features", f"After: {plain(model.recipe.method.title)}"
    spaces = ColumnPipeline(model.pipeline.encoder).transform(data), model.transform(data)
    figure, picture = make_subplots(1, 2, subplot_titles=titles, horizontal_spacing=0.04), None
    for column, space in enumerate(spaces, 1):
        points = space[plotted.rows]
        flat = (
            principal_view(points) if projection == "PCA" else manifold_view(points, projection, 2)
        )
        picture = frame(flat, picture)
        for trace in embedding_figure(picture, marks, "")["data"]:
            shared = {"legendgroup": trace["name"], "showlegend": column == 1}
            figure.add_trace(trace | shared, row=1, col=column)
    figure.update_xaxes(showticklabels=False, zeroline=False, title=f"{projection} axis 1")
    figure.update_yaxes(showticklabels=False, zeroline=False)
    return figure.update_layout(template="plotly_white", yaxis_title=f"{projection} axis 2")


def plot_omega(model: Any, raw: bool = False) -> Figure:
    """The task-relationship matrix Ω as a heat map, with the target last.

    Parameters
    ----------
    model : Model, or a fitted TML or MTML
    raw : bool
        Show Ω's own entries, which are tiny, in place of Ωᵢⱼ / √(Ωᵢᵢ Ωⱼⱼ).

    Examples
    --------
    >>> tasks = metriclab.load_sample("planted_tasks")
    >>> figure = metriclab.plot_omega(metriclab.fit(tasks, target="target", tune=False))
    """
    learner = model.learner if isinstance(model, Model) else model
    if not hasattr(learner, "omega_"):
        raise InputError("This model has no Ω. Fit TML or MTML on a data set of tasks.")
    return Figure(omega_figure(learner.omega_, list(map(str, learner.tasks_)), raw))
