"""A method: an estimator with a name and declared parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import Any, Literal

from metriclab.errors import InputError
from metriclab.learners.parameters import Facts, Parameter, Values


def _as_given(values: Values, facts: Facts) -> Values:
    return values


def _usual_seconds(rows: int, columns: int) -> float:
    return 0.02 + 5e-6 * columns**2


@dataclass(frozen=True)
class Method:
    """An entry of the registry. Pass one to `metriclab.register`.

    Parameters
    ----------
    name, title : str
        What the library and the command call it, and what the pages do.
    learns_from : "labels", "relations" or "tasks"
        Which data sets it is offered for. What it is given follows from its `fit`: the labelled
        rows, or all rows if it takes `relations`, or `tasks` and `target`.
    estimator : class, or "module:Class"
        Anything with `fit` and `transform`.
    parameters : sequence of Parameter
    transfer_parameters : sequence of Parameter, optional
        In their place, for transfer experiments.
    presets : dict
        Further arguments of the estimator, by the name of the preset.
    arguments : function
        From the parameters' values and the `Facts` to the estimator's arguments, if they differ.
    seconds : function
        A rough time for one fit on so many rows and columns, to warn with.

    Examples
    --------
    >>> from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    >>> Method("lda", "LDA", "labels", LinearDiscriminantAnalysis).title
    'LDA'
    """

    name: str
    title: str = field(compare=False)
    learns_from: Literal["nothing", "labels", "relations", "tasks"]
    estimator: str | Callable[..., Any] | None = None
    parameters: Sequence[Parameter] = field(default=(), compare=False, repr=False)
    transfer_parameters: Sequence[Parameter] | None = field(default=None, compare=False, repr=False)
    presets: Mapping[str, Values] = field(default_factory=dict, compare=False, repr=False)
    arguments: Callable[[Values, Facts], Values] = field(
        default=_as_given, compare=False, repr=False
    )
    seconds: Callable[[int, int], float] = field(default=_usual_seconds, compare=False, repr=False)
    takes_context: bool = field(default=True, repr=False)
    weighs_columns: bool = field(default=False, repr=False)  # itself, so it gets them unweighted

    @classmethod
    def of(cls, estimator: Any) -> "Method":
        """A user's own estimator, as it is set up. Each fit gets a copy."""
        from sklearn.base import clone

        if isinstance(estimator, type) or not all(
            hasattr(estimator, step) for step in ("fit", "transform")
        ):
            raise InputError(
                f"A method is a name, or an object with fit and transform; not {estimator!r}."
            )
        shown = repr(estimator) if hasattr(estimator, "get_params") else type(estimator).__name__
        name = " ".join(shown.split())
        weighs = getattr(estimator, "weighs_columns", False)
        return cls(
            name, name, "labels", partial(clone, estimator, safe=False), weighs_columns=weighs
        )

    def declared(self, transfer: bool) -> dict[str, Parameter]:
        special = transfer and self.transfer_parameters is not None
        return {p.name: p for p in (self.transfer_parameters if special else self.parameters) or ()}

    def unfitted(self, **arguments: Any) -> Any:
        make = resolve_name(self.estimator) if isinstance(self.estimator, str) else self.estimator
        assert make is not None
        return make(**arguments)

    def build(self, values: Values, facts: Facts, preset: str, seed: int) -> Any:
        learner = self.unfitted(**self.presets.get(preset, {}) | self.arguments(values, facts))
        # A user's estimator keeps the seed that they gave it.
        is_ours = (
            isinstance(self.estimator, str | type) or getattr(learner, "random_state", 0) is None
        )
        if is_ours and hasattr(learner, "random_state"):
            learner.random_state = seed
        return learner
