"""A view as one self-contained HTML page, and the Python that reproduces its numbers."""

import html
from collections.abc import Sequence

from metriclab.evaluation.results import LinkResult, Result
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.style import Figure, to_json
from metriclab.explore.score_table import score_table
from metriclab.model.training import takes_judgements

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>metriclab: {title}</title>
<style>
body {{ font-family: sans-serif; max-width: 1200px; margin: 2rem auto; padding: 0 1rem; }}
td, th {{ padding: 0.2rem 2rem 0.2rem 0; text-align: left; }}
#plots {{ display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; }}
pre {{ white-space: pre-wrap; }}
</style>
<h1>metriclab: {title}</h1>
{scores}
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

    return _PAGE.format(
        title=html.escape(title),
        scores=_scores(scores),
        snippet=html.escape(snippet),
        plotly=get_plotlyjs(),
        figures=to_json(figures).replace("<", "\\u003c"),  # no text can close the script
    )


def _scores(scores: Sequence[tuple[Experiment, Result]]) -> str:
    if not scores:
        return "<p>There is no score, since the data has too few labels.</p>"
    notes = [f"{side.title} failed: {result.error}" for side, result in scores if result.error]
    for result in [result for _, result in scores if not result.error][:1]:
        notes.append(f"Scored, in percent: {result.scored}; {result.extent}.")
        if not isinstance(result, LinkResult):
            notes.append(f"The majority class scores {result.majority:.1%}.")
    table = score_table({side.title: result for side, result in scores})
    if "±" in table:  # as the page shows a score
        name, spreads = table.columns[1], table.pop("±")
        table[name] = table[name].combine(spreads, "{:.1f}% ± {:.1f}".format).where(spreads.notna())
    shown = table.to_html(index=False, border=0, na_rep="", float_format="{:.1f}".format)
    return f"{shown}<p>{html.escape(' '.join(notes))}</p>"


def python_snippet(load_call: str, sides: Sequence[Experiment], transfer: bool) -> str:
    """Data that cannot be scored gets the code for its embedding."""
    lines = ["import metriclab", "", f"data = {load_call}"]
    if not (sides[-1].job.is_scored or sides[-1].job.evidence(None).can_teach):
        sides = [sides[-1].using("euclidean")]
    if judged := sides[-1].settings.get("judgements"):
        lines += ["judged = [", *(f"    {judgement!r}," for judgement in judged), "]"]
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
        texts = {name: repr(value) for name, value in options.items()}
        texts |= {"judgements": "judged"} if judged else {}
        keywords = ", ".join(f"{name}={text}" for name, text in texts.items())
        # Judged pairs are refused if no learner takes them, though they also say what is scored.
        is_deaf = judged and side.recipe.learns and not takes_judgements(side.recipe)
        names, methods = ("result, _", [method, "mrml"]) if is_deaf else ("result", [method])
        if job.is_scored:
            lines += [
                "",
                f"[{names}] = metriclab.evaluate(data, {methods!r}, {keywords})",
                'print(f"{result.method}: {result.accuracy:.1%} ± {100 * result.std:.1f}")',
            ]
        elif side is sides[-1]:
            lines += ["", f"points = metriclab.fit(data, {method!r}, {keywords}).transform(data)"]
    if sides[-1].job.ranks_links:
        lines += ["", "print(result.hits_at_10, result.common_neighbours)"]
    return "\n".join(lines) + "\n"
