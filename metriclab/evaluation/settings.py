"""Everything that an experiment's numbers depend on, besides the data."""

from dataclasses import dataclass, replace
from typing import Any

from metriclab.columns.context import BLOCKS
from metriclab.errors import InputError
from metriclab.neighbours.vote import K


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are those of the `auto` preset. Each kind of experiment reads its own part."""

    preset: str = "auto"
    n_constraints: int = 1000  # 0 learns nothing
    k: int = K
    seed: int = 0

    # Relational data
    alpha: float = 0.1
    lam: float = 3.0
    blocks: tuple[str, ...] = BLOCKS
    weighted: bool = True  # scale the columns by their relevance to the training labels
    without: tuple[str, ...] = ()  # relations left out

    # Transfer
    target: str | None = None  # the first task if None
    sources: tuple[str, ...] | None = None  # every other task if None
    n_labels: int | None = None  # a tenth of the target if None
    lam1: float = 5e-3
    ratio: float | None = None  # λ₂ / λ₁; 6 / (labels × sources) if None
    semi_supervised: bool = True
    scarce: bool = False  # the sources have only n_labels too

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise InputError(f"The preset must be auto or paper, not {self.preset!r}.")
        if self.seed < 0 or self.k < 1:
            raise InputError(
                f"seed must be 0 or more and k 1 or more, not {self.seed} and {self.k}."
            )

    def but(self, **changes: Any) -> "Settings":
        return replace(self, **changes)


PRESETS: dict[str, dict[str, Any]] = {
    "auto": {},
    "paper": {
        "alpha": 0.5,
        "lam": 0.5,
        "n_constraints": 200,
        "blocks": (),
        "weighted": False,
        "lam1": 1e-3,
        "ratio": 1.0,
        "semi_supervised": False,
    },
}
TRANSFER_CONSTRAINTS = {"auto": 2000, "paper": 5000}


def preset_settings(preset: str = "auto", transfer: bool = False, **changes: Any) -> Settings:
    settings = Settings(preset=preset, **PRESETS.get(preset, {}))
    if transfer:
        settings = settings.but(n_constraints=TRANSFER_CONSTRAINTS[preset])
    return settings.but(**changes)
