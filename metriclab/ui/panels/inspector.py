"""The tab that explains a selection: neighbours, votes, links and what makes up the distances."""

import numpy as np
import pandas as pd
import streamlit as st

from metriclab.data.dataset import RelationalData
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.figures.curves import bars_figure
from metriclab.explore.figures.images import pixel_images
from metriclab.model.embedding import Embedding
from metriclab.neighbours.vote import vote
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.text import code_span

MAX_LISTED = 30


def search_box(pair: BeforeAfter) -> None:
    data, rows = pair.workspace.data, pair.plotted.rows

    def search() -> None:
        wanted = st.session_state["search"].strip().casefold()
        names = pd.Series(data.names[rows], dtype="str").str.casefold()
        exact = (names == wanted) | (
            pd.Series(data.ids[rows], dtype="str").str.casefold() == wanted
        )
        found = rows[exact if exact.any() else names.str.contains(wanted, regex=False)]
        pair.select(found.tolist() if wanted else [])
        if wanted and not len(found):
            st.toast("No plotted row has that name.")

    st.text_input(
        "Find by name",
        key="search",
        on_change=search,
        placeholder="name or id",
        width=135,
        help="Selects the matching points in both plots. Clear it to deselect.",
    )


def show_selection(pair: BeforeAfter) -> None:
    data, selected = pair.workspace.data, pair.selected
    if not len(selected):
        st.info("Click a point, lasso several, or find one by name.")
        return
    st.button("Clear the selection", on_click=pair.select, args=[[]])
    row = int(selected[0])
    if len(selected) > 1:
        counts = pd.Series(data.class_names(data.codes[selected])).value_counts().head(MAX_LISTED)
        st.text(f"{len(selected):,} selected: " + ", ".join(f"{n} {c}" for c, n in counts.items()))
        row = st.selectbox("Look at", selected[:1000].tolist(), format_func=lambda r: data.names[r])
    label = data.class_names(data.codes[[row]])[0]
    standing = f"of class {code_span(label)}" if label else "without a label"
    st.markdown(f"#### {code_span(data.names[row])} {standing}")
    if len(pair.after.evidence.training_rows):
        for place, when, embedding in zip(
            st.columns(2), ("Before", "After"), (pair.before, pair.after), strict=True
        ):
            with place:
                _show_neighbours(pair, when, embedding, row)
        st.caption(
            "The bars add up to 100%. Where M mixes columns, a difference in one can offset a "
            "difference in another, and its share is negative."
        )
    if isinstance(data, RelationalData):
        linked = {name: relation.neighbours(row) for name, relation in data.relations.items()}
        table = [
            {"relation": name, "links": len(rows), "to": ", ".join(data.names[rows[:MAX_LISTED]])}
            for name, rows in linked.items()
            if len(rows)
        ]
        st.dataframe(pd.DataFrame(table, columns=["relation", "links", "to"]), hide_index=True)


def _show_neighbours(pair: BeforeAfter, when: str, embedding: Embedding, row: int) -> None:
    data = pair.workspace.data
    rows, distances = embedding.neighbours(row)
    training = embedding.evidence.training_rows[embedding.evidence.training_rows != row]
    ballot = vote(
        embedding.points(training),
        data.codes[training],
        embedding.points(np.array([row])),
        len(rows),
    )
    winner, votes = data.classes[ballot.winners[0]], ballot.share[0] * len(rows)
    st.text(f"{when}: {winner} wins, with {votes:.2g} of {len(rows)} votes")
    if images := pixel_images(data.features, np.array([row, *rows])):
        st.image(images, caption=["selected", *(f"no. {rank + 1}" for rank in range(len(rows)))])
    table: dict[str, object] = {
        "neighbour": data.names[rows],
        "class": data.class_names(data.codes[rows]),
        "distance": distances.round(3),
    }
    if not embedding.model.is_linear:  # its distances do not split into columns' parts
        st.dataframe(pd.DataFrame(table), hide_index=True)
        return
    table["mostly from"] = [
        embedding.columns.names[embedding.contributions(row, rows[[rank]]).argmax()]
        if distance
        else ""
        for rank, distance in enumerate(distances)
    ]
    st.dataframe(pd.DataFrame(table), hide_index=True)
    shares = {when: 100 * embedding.contributions(row, rows)}
    chart(
        f"parts_{when}",
        bars_figure(
            shares,
            embedding.columns.names,
            "What makes up these distances",
            "% of the squared distance",
            330,
        ),
    )
