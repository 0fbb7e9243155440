"""A view as one self-contained HTML page, and the Python that reproduces its numbers."""

import html
from collections.abc import Sequence

from metriclab.evaluation.results import Result
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.style import Figure, to_json

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>metriclab: {title}</title>
<style>
body {{ font-family: sans-serif; max-width: 1200px; margin: 2rem auto; padding: 0 1rem; }}
td, th {{ padding: 0.2rem 2rem 0.2rem 0; text-align: left; }}
#plots {{ display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; }}
pre {{ white-space: pre-wrap; }}
</style>
<h1>metriclab: {title}</h1>
<table><tr><th>Method<th>Held-out kNN accuracy<th>Majority class{rows}</table>
<div id="plots"></div>
<h2>To reproduce these numbers</h2>
<pre>{snippet}</pre>
<script>{plotly}</script>
<script>
for (const figure of {figures}) {{
  const node = document.getElementById("plots").appendChild(document.createElement("div"))
  const config = {{ displaylogo: false, showSendToCloud: false, responsive: true }}
  Plotly.newPlot(node, {{ ...figure, config }})
}}
</script></html>
"""


def html_report(
    title: str, scores: Sequence[tuple[Experiment, Result]], figures: Sequence[Figure], snippet: str
) -> str:
    from plotly.offline import get_plotlyjs

    rows = "".join(
        f"<tr><td>{html.escape(side.title)}<td>"
        + (
            html.escape(r.error)
            if r.error
            else f"{r.accuracy:.1%} ± {100 * r.std:.1f}<td>{r.majority:.1%}"
        )
        for side, r in scores
    )
    return _PAGE.format(
        title=html.escape(title),
        rows=rows,
        snippet=html.escape(snippet),
        plotly=get_plotlyjs(),
        figures=to_json(figures).replace("<", "\\u003c"),  # no text can close the script
    )


def python_snippet(load_call: str, sides: Sequence[Experiment], transfer: bool) -> str:
    lines = ["import metriclab", "", f"data = {load_call}"]
    for side in sides:
        job, method = side.job, side.recipe.method.name
        plain = type(job)(job.cache, job.preset)
        usual = plain.settings | plain.recipe(method).settings
        changed = {
            name: value
            for name, value in side.settings.items()
            if value != usual[name] or name in ("preset", "seed")
        }
        options = {"tune": False, **({"transfer": True} if transfer else {}), **changed}
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        lines += [
            "",
            f"[result] = metriclab.evaluate(data, [{method!r}], {keywords})",
            'print(f"{result.method}: {result.accuracy:.1%} ± {100 * result.std:.1f}")',
        ]
    return "\n".join(lines) + "\n"
