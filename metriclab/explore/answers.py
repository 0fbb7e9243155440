"""A page's question, and its answer in plain words from the present numbers."""

from collections.abc import Mapping, Sequence
from typing import Literal

from metriclab.evaluation.job import Job
from metriclab.evaluation.results import LinkResult, Result, contenders
from metriclab.explore.experiment import Experiment

Verdict = Literal["better", "worse", "unclear"]

OPENINGS = {"better": "**Yes.**", "worse": "**No, it does harm.**", "unclear": "**Not clearly.**"}


def verdict(result: Result, baseline: Result) -> Verdict:
    gain, margin = result.gain_over(baseline)
    return "unclear" if abs(gain) <= margin else "better" if gain > 0 else "worse"


def relational_steps(after: Experiment) -> list[Experiment]:
    """Features, context and metric. Context is a step only where it can add a column."""
    steps = [after.using("euclidean", "Features"), after.using("mrml", "Learned metric")]
    if after.recipe.plan.blocks and getattr(after.job, "relations", None):
        steps.insert(1, after.using("context", "Plus context"))
    return steps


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
    judged, has_context = verdict(learned, base), base.accuracy != features.accuracy
    rival = "with context alone" if has_context else "for the plain features"
    lead = f"It gets {_share(learned, base)} right"
    if isinstance(learned, LinkResult):
        lead = f"Its AUC is {_share(learned, base)}"
    words = f"{OPENINGS[judged]} {lead}, against {_share(base, learned)} {rival}"
    words += ", which is within noise." if judged == "unclear" else "."
    if isinstance(learned, LinkResult):
        return f"{words} Counting common neighbours gives {learned.common_neighbours.auc:.0%}."
    if learned.accuracy < learned.majority:
        return f"{words} Always naming the largest class gets more: {learned.majority:.0%}."
    if has_context:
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
    words = (
        f"{OPENINGS[judged]} With them it gets {_share(helped, alone)} right, against "
        f"{_share(alone, helped)} on its own{', which is within noise' * (judged == 'unclear')}."
    )
    for last in steps[3:]:
        if verdict(last, helped) != "unclear":
            words += f" With its unlabelled rows too, it gets {_share(last, helped)}."
    return words


def pair_answer(results: Mapping[str, Result]) -> str:
    """How the last of two methods, by their titles, does against the first."""
    if len(results) < 2 or any(result.error for result in results.values()):
        return "Choose two methods that can both be scored."
    (first, before), (second, after) = results.items()
    standing = {"better": "beats", "worse": "is behind", "unclear": "is within noise of"}
    scores = f"{_share(after, before)} against {_share(before, after)}"
    return f"**{second}** {standing[verdict(after, before)]} {first}: {scores}."


def advice(results: Mapping[str, Result], n_baselines: int) -> str:
    """Which method to use. The results are by title, and those that learn nothing come first. A
    learner is advised only if it beats the best of those beyond noise."""
    titles = {id(result): title for title, result in results.items()}
    ordered = list(results.values())
    base = max(ordered[:n_baselines], key=lambda result: result.accuracy)
    winners = [result for result in ordered[n_baselines:] if verdict(result, base) == "better"]
    if not winners:
        words = f"**{titles[id(base)]}**, with {base.accuracy:.0%}."
        tried = len(ordered) > n_baselines
        return words + " No learned metric beats it beyond noise." * tried
    best, *close = contenders(winners)
    words = (
        f"**{titles[id(best)]}**, with {_share(best, base)} against {_share(base, best)} for "
        f"{titles[id(base)]}."
    )
    rivals = ", ".join(titles[id(result)] for result in close)
    return words + f" About as good: {rivals}." * bool(close)


def _share(result: Result, other: Result) -> str:
    """With a decimal where whole numbers would hide the difference."""
    return f"{result.accuracy:.{int(abs(result.accuracy - other.accuracy) < 0.03)}%}"
