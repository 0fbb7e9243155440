"""The tab that asks the metric: what is most like this, and which links are missing?"""

import streamlit as st

from metriclab.evaluation.relational import RelationalJob
from metriclab.evaluation.suggestions import LinkSuggester, reliability_of
from metriclab.explore.asking import most_like
from metriclab.explore.before_after import BeforeAfter
from metriclab.ui.widgets.page import explained

N_LINKS = 10
WIDTHS = {
    name: st.column_config.Column(width=width)
    for name, width in {
        "Before": 170,
        "After": 170,
        "distance": 70,
        "class": 130,
        "shared": 380,
        "differs": 250,
    }.items()
}


def show_most_like(pair: BeforeAfter, row: int | None) -> None:
    """For the row that is looked at, or else for a phrase if the data has text."""
    query: int | str | None = row
    if row is None and pair.after.model.pipeline.encoder.texts_:
        hint = "Words that a row's text might have."
        query = (
            st.text_input("Or describe what you are looking for", key="phrase", help=hint) or None
        )
    if query is not None:
        st.markdown("##### Most like this")
        with explained():
            for when, table in zip(("Before", "After"), most_like(pair, query), strict=True):
                shown = table.drop(columns="id").rename(columns={"name": when, "label": "class"})
                st.dataframe(shown.round(2), hide_index=True, column_config=WIDTHS, placeholder="")
    _show_links(pair, row)


def _show_links(pair: BeforeAfter, row: int | None) -> None:
    job = pair.experiment.job
    if not isinstance(job, RelationalJob):
        return
    names = [name for name, relation in job.relations.items() if not relation.is_trivial]
    if not names:
        return
    label = "Suggest links for this row" if row is not None else "Suggest missing links"
    with (place := st.expander(label, key="suggesting", on_change="rerun")):
        if place.open:
            relation = st.selectbox("In the relation", names, key="suggested_relation", width=300)
            plain = pair.workspace.experiment(preset=job.preset, seed=job.seed, without=job.without)
            suggest = pair.workspace.extras(
                ("suggester", plain), lambda: LinkSuggester(job, plain.recipe)
            )
            with st.spinner("Ranking links…"):
                table = suggest(row, relation, N_LINKS)
            shown = table.drop(columns=["source", "target"]).round(2)
            st.dataframe(shown.set_axis(["from", "to", "distance"], axis=1), hide_index=True)
            st.caption(f"{reliability_of(table)} This metric uses no label and no slider.")
