"""A page's question, and its answer in plain words from the present numbers."""

from collections.abc import Mapping, Sequence
from typing import Literal

from metriclab.evaluation.job import Job
from metriclab.evaluation.results import LinkResult, Result, contenders
from metriclab.explore.experiment import Experiment

Verdict = Literal["better", "worse", "unclear", "same"]

OPENINGS = {
    "better": "**Yes.**",
    "worse": "**No, it does harm.**",
    "unclear": "**Not clearly.**",
    "same": "**No, it changes nothing.**",
}


def verdict(result: Result, baseline: Result) -> Verdict:
    if (result.accuracies == baseline.accuracies).all():
        return "same"
    gain, margin = result.gain_over(baseline)
    return "unclear" if abs(gain) <= margin else "better" if gain > 0 else "worse"


def relational_steps(after: Experiment) -> list[Experiment]:
    """Features, context and metric. Context is a step only where it can add a column."""
    steps = [after.using("euclidean", "Features"), after.using("mrml", "Learned metric")]
    if has_context(after):
        steps.insert(1, after.using("context", "Plus context"))
    return steps


def has_context(experiment: Experiment) -> bool:
    return bool(getattr(experiment.job, "relations", None) and experiment.recipe.plan.blocks)


def situation(job: Job) -> str:
    """What is to be done. It holds none of the user's text, so it is safe as Markdown."""
    if job.ranks_links:
        return "find hidden links"
    holdout, groups = job.settings.get("holdout"), job.settings.get("groups")
    rows = "held-out rows"
    if groups or holdout == "entities":
        rows = "rows of whole new groups" if groups else "new rows without links"
    elif job.is_scored and job.scored.startswith("rows like the blanks"):
        rows = "rows like the blank ones"
    return f"classify {rows}" + (f", given {job.n_labels:,} labels" if job.n_labels else "")


def relational_question(job: Job) -> str:
    return f"Does a learned distance help to {situation(job)}?"


def relational_answer(steps: Sequence[Result]) -> str:
    """The metric is judged against the step just before it, so that it takes no credit for
    context."""
    if any(step.error for step in steps):
        return "There is no answer at these settings, since a step failed."
    features, base, learned = steps[0], steps[-2], steps[-1]
    judged, context_counts = verdict(learned, base), base.accuracy != features.accuracy
    rival = "with context alone" if context_counts else "for the plain features"
    lead = f"It gets {_share(learned, base)} right"
    if isinstance(learned, LinkResult):
        lead = f"Its AUC is {_share(learned, base)}"
    words = f"{OPENINGS[judged]} {lead}, against {_share(base, learned)} {rival}"
    words += ", which is within noise." if judged == "unclear" else "."
    if isinstance(learned, LinkResult):
        return f"{words} Counting common neighbours gives {learned.common_neighbours.auc:.0%}."
    if learned.accuracy < learned.majority:
        return f"{words} Always naming the largest class gets more: {learned.majority:.0%}."
    if context_counts:
        words += f" The plain features get {features.accuracy:.0%}."
    return words


def transfer_question(job: Job, of_relations: bool) -> str:
    sources = "the relations' metrics" if of_relations else "the other tasks"
    return f"Do {sources} help a target that has {job.n_labels:,} labels?"


def transfer_answer(steps: Sequence[Result]) -> str:
    """The sources are judged against the better of the two steps that use the target alone."""
    if any(step.error for step in steps):
        return "There is no answer at these settings, since a step failed."
    alone, helped = max(steps[:2], key=lambda step: step.accuracy), steps[2]
    judged = verdict(helped, alone)
    rival = "from its own labels" if alone is steps[1] else "with no learning at all"
    words = (
        f"{OPENINGS[judged]} With them it gets {_share(helped, alone)} right, against "
        f"{_share(alone, helped)} {rival}{', which is within noise' * (judged == 'unclear')}."
    )
    for last in steps[3:]:
        if verdict(last, helped) in ("better", "worse"):
            words += f" With its unlabelled rows too, it gets {_share(last, helped)}."
    return words


def pair_answer(results: Mapping[str, Result]) -> str:
    """How the last of two methods, by their titles, does against the first."""
    if len(results) < 2 or any(result.error for result in results.values()):
        return "Choose two methods that can both be scored."
    (first, before), (second, after) = results.items()
    standing = {"better": "beats", "worse": "is behind", "same": "equals"}
    words = standing.get(verdict(after, before), "is within noise of")
    scores = f"{_share(after, before)} against {_share(before, after)}"
    return f"**{second}** {words} {first}: {scores}."


def advice(results: Mapping[str, Result], n_baselines: int) -> str:
    """Which method to use. The results are by title, and those that learn nothing come first. A
    learner is advised only if it beats the best of those beyond noise."""
    titles = {id(result): title for title, result in results.items()}
    base, winners = _winners(list(results.values()), n_baselines)
    if not winners:
        words = f"**{titles[id(base)]}**, with {base.accuracy:.0%}."
        tried = len(results) > n_baselines
        return words + " No learned metric beats it beyond noise." * tried
    best, *close = winners
    words = (
        f"**{titles[id(best)]}**, with {_share(best, base)} against {_share(base, best)} for "
        f"{titles[id(base)]}."
    )
    rivals = "; ".join(titles[id(result)] for result in close)
    return words + f" About as good: {rivals}." * bool(close)


def leader(results: Sequence[Result], n_baselines: int) -> Result:
    """The one that `advice` names."""
    base, winners = _winners(results, n_baselines)
    return winners[0] if winners else base


def _winners(results: Sequence[Result], n_baselines: int) -> tuple[Result, list[Result]]:
    """The best that learns nothing, and the leading learners of those that beat it."""
    base = max(results[:n_baselines], key=lambda result: 0 if result.error else result.accuracy)
    better = [r for r in results[n_baselines:] if not r.error and verdict(r, base) == "better"]
    return base, contenders(better) if better else []


def _share(result: Result, other: Result) -> str:
    """With a decimal where whole numbers would hide the difference."""
    return f"{result.accuracy:.{int(abs(result.accuracy - other.accuracy) < 0.03)}%}"
