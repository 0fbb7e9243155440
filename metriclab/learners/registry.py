"""The one list of methods. A new learner is one file and one line here."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from metriclab.errors import InputError


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    learns_from: Literal["nothing", "labels", "relations", "tasks"]
    class_name: str = ""  # in the module of the method's name, imported on first use
    # A rough time for one fit, to warn with.
    seconds: Callable[[int, int], float] = lambda rows, columns: 0.02 + 5e-6 * columns**2

    def build(self, **parameters: Any) -> Any:
        """The estimator, with those of `parameters` that it takes."""
        learner = getattr(import_module(f"metriclab.learners.{self.name}"), self.class_name)()
        return learner.set_params(
            **{p: parameters[p] for p in parameters.keys() & learner.get_params()}
        )


METHODS = {
    method.name: method
    for method in (
        Method("euclidean", "Euclidean", "nothing"),
        Method("context", "Euclidean + context", "nothing"),
        Method("mrml", "MRML", "relations", "MRML"),
        Method("spml", "SPML", "relations", "SPML"),
        Method("tml", "TML", "tasks", "TML"),
        Method("mtml", "MTML", "tasks", "MTML"),
        Method("ldml", "L-DML (reconstruction)", "tasks", "LDML"),
        Method("rdml", "RDML", "labels", "RDML"),
        Method("itml", "ITML", "labels", "ITML"),
        Method("lsml", "LSML", "labels", "LSML"),
        Method("lfda", "LFDA", "labels", "LFDA", lambda n, d: n * n * (1e-9 + 2e-11 * d)),
        Method(
            "lmnn",
            "LMNN",
            "labels",
            "LMNN",
            lambda n, d: min(n, 2000) * (5e-5 + 3e-7 * d * d + 2e-8 * n),
        ),
        Method("nca", "NCA", "labels", "NCA", lambda n, d: min(n, 2000) ** 2 * (6e-7 + 1e-8 * d)),
    )
}
RELATIONAL_METHODS = tuple(name for name, m in METHODS.items() if m.learns_from != "tasks")
TASK_METHODS = tuple(
    name for name, m in METHODS.items() if m.learns_from != "relations" and name != "context"
)


def check_methods(names: list[str], offered: tuple[str, ...]) -> None:
    if wrong := [name for name in names if name not in offered]:
        raise InputError(
            f"{wrong[0]!r} does not apply to this data. Use one of {', '.join(offered)}."
        )
