"""How a model is made: its columns, its method and that method's parameters."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from metriclab.columns.context import BLOCKS
from metriclab.columns.pipeline import ColumnPlan
from metriclab.errors import InputError
from metriclab.learners.method import Method
from metriclab.learners.parameters import Facts, Parameter, Values
from metriclab.learners.registry import METHODS
from metriclab.neighbours.vote import K

PLANS = {"auto": ColumnPlan(BLOCKS, weighted=True), "paper": ColumnPlan()}


@dataclass(frozen=True)
class Recipe:
    """It holds only what its method uses, so equal recipes give equal models."""

    method: Method
    preset: str
    seed: int
    transfer: bool  # the columns are then the same for all tasks, and are not planned here
    plan: ColumnPlan
    parameters: tuple[tuple[str, Any], ...]  # None where the default depends on the data
    k: int | None = None  # None follows the labels

    @classmethod
    def usual(cls, method: Method, preset: str, seed: int, transfer: bool) -> "Recipe":
        plan = PLANS[preset] if method.takes_context and not transfer else ColumnPlan()
        values = tuple((name, p.usual(preset)) for name, p in method.declared(transfer).items())
        return cls(method, preset, seed, transfer, plan, values, K if preset == "paper" else None)

    @property
    def declared(self) -> dict[str, Parameter]:
        return self.method.declared(self.transfer)

    @property
    def plans_columns(self) -> bool:
        return self.method.takes_context and not self.transfer

    @property
    def settings(self) -> Values:
        """All that `but` can change, as keywords of `evaluate`."""
        return (vars(self.plan) if self.plans_columns else {}) | dict(self.parameters, k=self.k)

    @property
    def learns(self) -> bool:
        return self.method.estimator is not None and self.settings.get("n_constraints") != 0

    @property
    def columns(self) -> ColumnPlan:
        """The plan to carry out. Weighing by the labels is learning, so it takes a learner."""
        is_wanted = self.learns and not self.method.weighs_columns
        return replace(self.plan, weighted=self.plan.weighted and is_wanted)

    def but(self, **changes: Any) -> "Recipe":
        """A checked copy. It passes over settings that are for other methods."""
        new = self.settings | changes
        values = tuple(
            (name, None if new[name] is None else parameter.checked(new[name]))
            for name, parameter in self.declared.items()
        )
        if new["k"] is not None and (not isinstance(new["k"], Integral) or int(new["k"]) < 1):
            raise InputError(f"k must be a whole number, 1 or more, not {new['k']!r}.")
        plan = self.plan
        if self.plans_columns:
            plan = ColumnPlan(names_among("blocks", new["blocks"]), bool(new["weighted"]))
        return replace(
            self, plan=plan, parameters=values, k=None if new["k"] is None else int(new["k"])
        )

    def __getstate__(self) -> Values:
        """A built-in method is pickled by its name."""
        is_ours = (
            isinstance(self.method.estimator, str) and METHODS.get(self.method.name) == self.method
        )
        return vars(self) | ({"method": self.method.name} if is_ours else {})

    def __setstate__(self, state: Values) -> None:
        method = state["method"]
        vars(self).update(state, method=METHODS[method] if isinstance(method, str) else method)

    def without_learner(self) -> "Recipe":
        return replace(self, method=METHODS["context"], parameters=())

    def values(self, facts: Facts) -> Values:
        """The parameters, with the defaults that depend on the data filled in."""
        return {
            name: self.declared[name].default(facts) if value is None else value
            for name, value in self.parameters
        }


def names_among(
    setting: str, given: Any, offered: tuple[str, ...] = (*BLOCKS, "rescal")
) -> tuple[str, ...]:
    """A setting that takes one name or several, as a tuple."""
    names = (given,) if isinstance(given, str) else tuple(given)
    if wrong := [name for name in names if name not in offered]:
        choice = f"Choose among {list(offered)}." if offered else "This data set has none."
        raise InputError(f"{setting} cannot take {wrong[0]!r}. {choice}")
    return names
