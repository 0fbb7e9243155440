"""A stock Streamlit page that learns nothing: the yardstick for the live benchmarks."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
n_points, n_charts = (int(st.query_params[name]) for name in ("points", "charts"))
scatter = go.Scattergl if st.query_params.get("webgl") == "True" else go.Scatter
seed = st.sidebar.slider("alpha", 0, 100, 50)
for number, place in enumerate(st.columns(n_charts)):
    x, y = np.random.default_rng([seed, number]).normal(size=(2, n_points)).astype(np.float32)
    place.plotly_chart(go.Figure(scatter(x=x, y=y, mode="markers")), key=f"chart_{number}")
