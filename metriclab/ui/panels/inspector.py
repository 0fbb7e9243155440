"""The tab that explains a selection: neighbours, votes, links and what makes up the distances."""

import numpy as np
import pandas as pd
import streamlit as st

from metriclab.data.dataset import Dataset
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.explanation import MAX_LISTED, Explanation, explain, link_table
from metriclab.explore.figures.curves import parts_figure
from metriclab.explore.figures.images import pixel_images
from metriclab.phrases import counted
from metriclab.ui.panels.asking import show_most_like
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.text import code_span

MAX_OFFERED = 1000
STANDINGS = {
    "scored": "This is the vote that was scored, in the first split that held this row out. Only "
    "that split's labelled rows vote, so they can differ from the rows above.",
    "blank": "This row has no label, so all the known labels vote, as they do under Predict.",
    "unscored": "No split scores this row. If its label was learned from, the vote flatters it.",
}


def search_box(pair: BeforeAfter) -> None:
    def search() -> None:
        found = pair.find(text := st.session_state["search"])
        pair.select(found.tolist())
        if text.strip() and not len(found):
            st.toast("No row has that name or id.")

    st.text_input(
        "Find by name",
        key="search",
        on_change=search,
        placeholder="name or id",
        width=150,
        help="Selects the matching rows, plotted or not. Commas part several names.",
    )


def show_selection(pair: BeforeAfter) -> None:
    data, selected = pair.experiment.job.data, pair.selected
    if not len(selected):
        st.info("Click a point, lasso several, or find one by name.")
        show_most_like(pair, None)
        return
    st.button("Clear the selection", on_click=pair.select, args=[[]])
    row = int(selected[0])
    if len(selected) > 1:
        counts = pd.Series(data.class_names(data.codes[selected])).value_counts()
        listed = [
            f"{n} of class {name}" if name else f"{n} unlabelled" for name, n in counts.items()
        ]
        more = ["…"] * (len(listed) > MAX_LISTED)
        st.text(f"{len(selected):,} selected: {', '.join(listed[:MAX_LISTED] + more)}")
        offered = selected[:MAX_OFFERED].tolist()
        row = st.selectbox("Look at", offered, format_func=lambda r: data.names[r])
    label = data.class_names(data.codes[[row]])[0]
    standing = f"of class {code_span(label)}" if label else "without a label"
    standing += ", not plotted" * (row not in pair.plotted.rows)
    st.markdown(f"#### {code_span(data.names[row])} {standing}")
    show_most_like(pair, row)
    before, after = (explain(pair.workspace, side, row) for side in pair.experiments)
    if before and after:
        st.markdown("##### Who votes on its class")
        st.caption(STANDINGS[after.standing])
        for place, when, voting in zip(
            st.columns(2), ("Before", "After"), (before, after), strict=True
        ):
            with place:
                _show_vote(data, when, voting, row)
    if len(links := link_table(data, row)):
        st.markdown("##### Its links")
        st.dataframe(links, hide_index=True)


def _show_vote(data: Dataset, when: str, voting: Explanation, row: int) -> None:
    embedding, rows = voting.embedding, voting.neighbours
    winner = data.classes[voting.winner]
    st.text(f"{when}: class {winner} wins, with {voting.votes:.3g} of {counted(len(rows), 'vote')}")
    if images := pixel_images(data.features, np.array([row, *rows])):
        st.image(images, caption=["selected", *(f"no. {rank + 1}" for rank in range(len(rows)))])
    table = pd.DataFrame(
        {
            "neighbour": data.names[rows],
            "class": data.class_names(data.codes[rows]),
            "distance": voting.distances.round(3),
        }
    )
    if not embedding.model.is_linear:  # its distances do not split into columns' parts
        st.dataframe(table, hide_index=True)
        return
    names = embedding.columns.names
    table["mostly from"] = [
        names[embedding.contributions(row, rows[[rank]]).argmax()] if distance else ""
        for rank, distance in enumerate(voting.distances)
    ]
    st.dataframe(table, hide_index=True)
    if (parts := embedding.contributions(row, rows)).any():
        chart(f"parts_{when}", bars := parts_figure(parts, names))
        st.caption(
            "The bars add up to 100%."
            + " A negative share offsets a difference in another column."
            * bool(bars["data"][0]["x"].min() < -0.5)
        )
