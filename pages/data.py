"""Did my files load as I meant?"""

import streamlit as st

from metriclab.data.dataset import TaskData
from metriclab.data.report import GIVEAWAY, has_many_numeric_classes
from metriclab.ui.desk import desk
from metriclab.ui.saved_work import OWN
from metriclab.ui.upload.diagram import draw_tables
from metriclab.ui.upload.files import file_uploader
from metriclab.ui.upload.load_report import show_load_report, template_downloads
from metriclab.ui.upload.question import ask
from metriclab.ui.upload.reading_controls import reading_controls
from metriclab.ui.widgets import datasets
from metriclab.ui.widgets.text import code_span

st.header("Did my files load as I meant?")
datasets.greet()
if lost := datasets.lost_work({"data": st.query_params.get_all("data")}):
    st.warning(lost)
upload = file_uploader()
st.query_params.from_dict({"data": OWN} if desk().workspace else {})
data = datasets.current()

page = "pages/transfer.py" if isinstance(data, TaskData) else "pages/relational.py"

if upload is None:
    if opened := desk().workspace:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(f"Opened the analysis of {code_span(opened.title)}, as it was saved.")
            st.page_link(page, label="**Go on with it**", icon=":material/arrow_forward:")
            st.button("Close it", on_click=datasets.forget_own)
    template_downloads()
    show_load_report(data, datasets.current_title())
    st.stop()

if upload.choices:
    ask(upload)
elif upload.error is not None:
    st.error(f"**Not loaded.** The data set in use stays as it was.\n\n{code_span(upload.error)}")
elif upload.data is not None and upload.data.digest != data.digest:
    st.button(f"Use {code_span(upload.title)} again", "again", on_click=upload.use, type="primary")
else:
    message, link = st.columns([3, 1], vertical_alignment="center")
    if has_many_numeric_classes(data):
        message.warning("Loaded, but every number in the label is a class. Cut it into bins below.")
    elif unused := upload.unused_files:
        message.warning(
            f"Loaded, but without {code_span(', '.join(unused))}. Remove what you do not want, or "
            "choose the table of entities and the roles below."
        )
    elif giveaway := next((note for note in data.notes if note.startswith(GIVEAWAY)), None):
        message.warning(f"Loaded, with a warning. {code_span(giveaway)}")
    elif data.classes:
        message.success(f"Loaded {code_span(upload.title)}. Check the columns below, then train.")
    else:
        message.warning("Loaded, but without labels. If a column holds classes, choose it below.")
    link.page_link(page, label="**Train on this data**", icon=":material/arrow_forward:")

if upload.schema is not None:
    draw_tables(upload.schema)
controls, report = st.columns(2, gap="large")
with controls:
    reading_controls(upload)
    template_downloads()
if not upload.choices:
    with report:
        show_load_report(data, datasets.current_title())
