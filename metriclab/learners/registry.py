"""The one list of methods, with their parameters. A new learner is one file and one line here."""

from dataclasses import replace
from typing import Any

from metriclab.errors import InputError
from metriclab.learners.given_omega import checked_omega
from metriclab.learners.method import Method
from metriclab.learners.parameters import Facts, Parameter, Values

SOURCE_LAM = 1e-3  # sources have labels enough, so the target's sliders do not retrain them
MAX_RATIO = 10.0


def _usual_ratio(facts: Facts) -> float:
    """Sources count for less as the target's labels grow, and their pull adds up: too strong a one
    leaves a target that agrees with none of them no metric at all."""
    return 6 / (facts.n_labels * max(facts.n_sources, 1))


def _usual_alpha(facts: Facts) -> float:
    """From 0.1 where every linked row has a label, to 0.9 where hardly any has."""
    return round(1 + 8 * facts.n_guessable / max(facts.n_guessable + facts.n_labels, 1)) / 10


def _other_lam1s(best: Values) -> list[Values]:
    lam2 = best["lam1"] * best["ratio"]
    return [{"lam1": lam1, "ratio": min(lam2 / lam1, MAX_RATIO)} for lam1 in (1e-3, 3e-2)]


def _other_ratios(best: Values) -> list[Values]:
    return [{"ratio": min(best["ratio"] * factor, MAX_RATIO)} for factor in (0.3, 3.0)]


def _with_lam2(values: Values, facts: Facts) -> Values:
    others = {name: value for name, value in values.items() if name != "ratio"}
    return others | {"lam2": values["lam1"] * values["ratio"]}


def _rdml_arguments(values: Values, facts: Facts) -> Values:
    """Its margin and its λ suit a total variance of 1, so λ follows the columns' scale."""
    lam = values.get("lam1", 1e-3) * max(facts.variance, 1e-9) ** 2
    return {"lam": lam, "n_constraints": values["n_constraints"]}


# fmt: off
ALPHA = Parameter(
    "alpha", "α (alpha)", "0 learns from the labels, 1 from the relations.", _usual_alpha,
    presets={"paper": 0.5}, swept=(0, 0.1, 0.2, 0.4, 0.6, 0.8, 1), tried=(0.0,),
)
LAM = Parameter(
    "lam", "λ (lambda)", "Regularisation: larger bends the space less.", 3.0, (1e-3, 1e3), "log",
    presets={"paper": 0.5}, swept=(0.03, 0.1, 0.5, 3, 20, 100), tried=(0.5, 20.0),
)
COUNT = Parameter(
    "n_constraints", "Number of constraints", "Examples to learn from; 0 learns nothing.", 1000,
    (0, 5000), "count", presets={"paper": 200}, swept=(20, 50, 200, 500, 1000, 2000, 5000),
)
LAM1 = Parameter(
    "lam1", "λ₁ (lambda 1)", "Larger follows the target's pairs less.", 5e-3, (1e-4, 1), "log",
    presets={"paper": 1e-3}, swept=(0.0002, 0.001, 0.005, 0.03, 0.2), tried=_other_lam1s,
)
RATIO = Parameter(
    "ratio", "λ₂ (lambda 2), times λ₁", "The pull towards the other tasks.", _usual_ratio,
    (1e-4, MAX_RATIO), "log", presets={"paper": 1.0}, swept=(1e-4, 0.01, 0.05, 0.3, 2, 10),
    tried=_other_ratios,
)
PAIRS = replace(
    COUNT, hint="The most that each task learns from.", default=2000, span=(20, 5000),
    presets={"paper": 5000},
)
UNLABELLED = Parameter(
    "semi_supervised", "Use unlabelled rows",
    "Also learn from the target's unlabelled rows, if they form clusters.", True, scale="switch",
    presets={"paper": False},
)
OMEGA = Parameter(
    "omega", "Ω", "Learned from the target's labels, or set by you.", "learned", scale=checked_omega
)
_TML = Method(
    "tml", "TML", "tasks", "metriclab.learners.tml:TML",
    (replace(LAM1, tried=(5e-4, 5e-2)), replace(RATIO, tried=()), PAIRS, OMEGA, UNLABELLED),
    presets={"auto": {"adaptive": True}},
    arguments=lambda values, facts: _with_lam2(values, facts) | {"source_lam": SOURCE_LAM},
)

_BUILT_IN = (
    Method("euclidean", "Euclidean", "nothing", takes_context=False),
    Method("context", "Euclidean + context", "nothing"),
    Method(
        "mrml", "MRML", "relations", "metriclab.learners.mrml:MRML",
        (ALPHA, replace(LAM, default=20.0, tried=(1000.0,)), replace(COUNT, default=3000)),
        presets={"auto": {"prior": 1.0, "fade": 0.9, "sampling": "mined"}},
    ),
    Method(
        "spml", "SPML", "relations", "metriclab.learners.spml:SPML", (LAM, COUNT),
        presets={"auto": {"prior": 1.0}},
    ),
    replace(_TML, name="tml_labels", title="TML, labels only", parameters=_TML.parameters[:-1]),
    _TML,
    Method(
        "mtml", "MTML", "tasks", "metriclab.learners.mtml:MTML", (LAM1, RATIO, PAIRS),
        arguments=_with_lam2,
    ),
    Method("ldml", "L-DML (reconstruction)", "tasks", "metriclab.learners.ldml:LDML", (PAIRS,)),
    Method(
        "rdml", "RDML", "labels", "metriclab.learners.rdml:RDML", (replace(COUNT, default=5000),),
        (replace(LAM1, tried=(1e-3, 3e-2)), PAIRS), arguments=_rdml_arguments,
    ),
    Method(
        "itml", "ITML", "labels", "metriclab.learners.itml:ITML", (COUNT,),
        (replace(COUNT, presets={}),),
    ),
    Method(
        "lsml", "LSML", "labels", "metriclab.learners.lsml:LSML", (COUNT,),
        (replace(COUNT, presets={}),),
    ),
    Method(
        "lfda", "LFDA", "labels", "metriclab.learners.lfda:LFDA",
        seconds=lambda n, d: min(n, 25_000) ** 2 * (4e-10 + 1e-11 * d),
    ),
    Method(
        "lmnn", "LMNN", "labels", "metriclab.learners.lmnn:LMNN",
        seconds=lambda n, d: min(n, 2000) * (5e-5 + 3e-7 * d * d + 2e-8 * n),
    ),
    Method(
        "nca", "NCA", "labels", "metriclab.learners.nca:NCA",
        seconds=lambda n, d: min(n, 2000) ** 2 * (1.5e-7 + 2.5e-9 * d),
    ),
    Method(
        "forest", "Forest", "labels", "metriclab.learners.forest:Forest", weighs_columns=True,
        seconds=lambda n, d: 0.2 + min(n, 10_000) * 4e-5 * d**0.5 + 2e-5 * n,
    ),
)
# fmt: on
METHODS = {method.name: method for method in _BUILT_IN}


def register(method: Method) -> None:
    """Offer a method of your own by its name: in `evaluate`, `fit` and `predict`, and in the
    command and the pages if they run in this process.

    Examples
    --------
    >>> from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
    >>> register(Method("lda", "LDA", "labels", LDA))  # doctest: +SKIP
    """
    if METHODS.get(method.name) in _BUILT_IN:
        raise InputError(f"{method.name!r} is the name of a built-in method. Choose another.")
    METHODS[method.name] = method


def find_method(method: Any, offered: tuple[str, ...]) -> Method:
    """The method of a name, or of a user's own estimator."""
    if not isinstance(method, str):
        return method if isinstance(method, Method) else Method.of(method)
    if method not in offered:
        fault = "does not apply to this data" if method in METHODS else "is not a method"
        raise InputError(f"{method!r} {fault}. Use one of {', '.join(offered)}.")
    return METHODS[method]
