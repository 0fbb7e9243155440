"""The steps from plain distance to a transferred metric, so that each gain gets its own credit."""

from metriclab.explore.experiment import Experiment


def transfer_steps(after: Experiment) -> list[Experiment]:
    """Each adds one thing to the one before it. The last gives the numbers of `after`."""
    settings, baseline = after.settings, after.job.baselines[0]
    # Relations as sources come with label-free context, which is not what Compare calls context.
    has_context = baseline == "context" and after.job.preset == "auto"
    steps = [
        after.using(baseline, "Features and neighbours" if has_context else "Euclidean"),
        after.using("rdml", "Target-only RDML"),
    ]
    if after.recipe.method.name == "mtml":
        title = "MTML, every task short" if settings.get("scarce") else "MTML"
        return [*steps, after.using("mtml", title)]
    title = "TML" if settings["omega"] == "learned" else "TML, your Ω"
    if not settings["semi_supervised"]:
        return [*steps, after.using("tml", title)]
    labels_only = after.but(semi_supervised=False)
    return [
        *steps,
        labels_only.using("tml", "TML, labels only" if title == "TML" else title),
        after.using("tml", "TML + unlabelled"),
    ]
