"""What can be said of a selection, and the list of all that was said."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from metriclab.data.dataset import Dataset
from metriclab.data.judgements import (
    Judgement,
    Judgements,
    as_judgements,
    judged_rows,
    judgement_table,
)
from metriclab.data.writing import csv_bytes
from metriclab.errors import InputError
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.verdicts import satisfied
from metriclab.phrases import listing
from metriclab.reading.files import File
from metriclab.reading.judgements import read_judgements
from metriclab.ui.widgets.text import code_span, sentence

MAX_LISTED = 30
HOW = "To teach the metric, select points: click, shift-click to add, lasso, or find by name."


class Teaching:
    """`keep` stores the judgements, for the run that follows."""

    def __init__(self, pair: BeforeAfter, keep: Callable[[Judgements], None]) -> None:
        self._pair, self._keep, self._data = pair, keep, pair.data
        self._judgements: Judgements = pair.experiment.settings["judgements"]

    def show(self, with_classes: bool = True) -> None:
        ids = self._data.ids[self._pair.selected].tolist()
        with st.container(horizontal=True, vertical_alignment="center", key="teaching"):
            if ids:
                self._show_actions(ids, with_classes)
            else:
                st.caption(HOW, width="content")
            if self._judgements:
                st.button("Undo", "undo", "Take back the last judgement.", self._undoing(-1))
            label = f"Judgements ({len(self._judgements):,})"
            with (place := st.popover(label, key="judgements", on_change="rerun")):
                if place.open:
                    self._show_list()
        if problem := self._pair.memory.pop("judging_problem", None):
            st.warning(sentence(problem))

    def _show_actions(self, ids: list[str], with_classes: bool) -> None:
        lead = "They are" if len(ids) > 1 else "Shift-click another to compare them."
        st.markdown(f"**{len(ids):,} selected.** {lead}", width="content")
        for kind, label in (("alike", "Alike"), ("unlike", "Not alike")) * (len(ids) > 1):
            st.button(
                label, kind, None, lambda kind=kind: self._add(lambda: [Judgement(kind, ids)])
            )
        if not with_classes:
            return

        def give_class() -> None:
            if (label := st.session_state["given_class"]) and label.strip():
                self._add(lambda: [Judgement("label", ids, label)])
            st.session_state["given_class"] = None

        st.selectbox(
            "Of class",
            self._data.classes,
            None,
            key="given_class",
            on_change=give_class,
            placeholder="Give a class, or type a new one",
            accept_new_options=True,
            label_visibility="collapsed",
            width=270,
        )

    def _show_list(self) -> None:
        judgements = self._judgements
        verdicts = satisfied(self._data, judgements, self._pair.after)
        if judgements:
            right = sum(verdict.all() for verdict in verdicts)
            st.markdown(
                f"**{right:,} of {len(judgements):,} satisfied.** Judged rows are not scored."
            )
        for place in range(len(judgements))[::-1][:MAX_LISTED]:
            right, total = verdicts[place].sum(), len(verdicts[place])
            state = (
                "satisfied"
                if right == total
                else f"{right} of {total} satisfied"
                if right
                else "not satisfied"
            )
            colour = "green" if right == total else "orange"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f":{colour}-badge[{state}] {_in_words(self._data, judgements[place])}")
                st.button("Undo", f"undo {place}", on_click=self._undoing(place), type="tertiary")
        if len(judgements) > MAX_LISTED:
            st.caption(f"And {len(judgements) - MAX_LISTED:,} earlier ones; the download has all.")
        st.download_button(
            "Download judgements",
            lambda: csv_bytes(judgement_table(judgements)),
            "judgements.csv",
            on_click="ignore",
            icon=":material/download:",
            disabled=not judgements,
        )
        key = f"judgements_file_{st.session_state.get('judgement_files', 0)}"

        def take() -> None:
            if file := st.session_state[key]:
                st.session_state["judgement_files"] = st.session_state.get("judgement_files", 0) + 1
                self._add(lambda: list(read_judgements(File(file.name, file.getvalue()))))

        hint = "A table with the columns judgement (alike, unlike or label), id and other."
        st.file_uploader("Add judgements from a file", key=key, on_change=take, help=hint)

    def _add(self, new: Callable[[], list[Judgement]]) -> None:
        try:
            added = dict.fromkeys(new())
            judgements = as_judgements([*(j for j in self._judgements if j not in added), *added])
            judged_rows(self._data, judgements)
        except InputError as error:
            self._pair.memory["judging_problem"] = str(error)
        else:
            self._keep(judgements)
            self._pair.select([])
            st.session_state["search"] = ""

    def _undoing(self, place: int) -> Callable[[], None]:
        return partial(self._keep, self._judgements[:place] + self._judgements[place:][1:])


def _in_words(data: Dataset, judgement: Judgement) -> str:
    names = data.names[data.rows_of(judgement.ids)].tolist()
    said = {"alike": "alike", "unlike": "not alike", "label": code_span(judgement.label)}
    return f"{code_span(listing(names, 3))}: {said[judgement.kind]}"
