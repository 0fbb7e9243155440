"""Columns that are one thing in the labelled rows, and another in the rows to be predicted."""

import numpy as np
import pandas as pd

from metriclab.arrays import Bools, Ints
from metriclab.data.dataset import Dataset, RelationalData
from metriclab.data.labels import UNKNOWN
from metriclab.phrases import quoted

_FEWEST_BLANKS = 10
_FEWEST_GROUPS = 5  # among the labelled rows, so that some can be held out
_MOST_RELATIONS = 3
_ODDS = 3
_CHANCE = 1e-4
_NEARLY_ALL = 0.9


def roles_by_blanks(data: Dataset, columns: list[str]) -> dict[str, tuple[str, str]]:
    """For those of the columns that would flatter the score as features: a role, and the note."""
    is_blank = data.codes == UNKNOWN
    if min(is_blank.sum(), (~is_blank).sum()) < _FEWEST_BLANKS:
        return {}
    features = data.features[data.features.columns.intersection(columns, sort=False)]
    roles = {}
    if isinstance(data, RelationalData):
        codes = {c: found for c in features if (found := _group_codes(features[c])) is not None}
        groups = [c for c in codes if _has_new_groups(codes[c], is_blank)]
        for column in sorted(groups, key=lambda c: -codes[c].max())[:_MOST_RELATIONS]:
            roles[column] = (
                "relation",
                f"Rows without a label have values of {quoted(column)} that no labelled row has, "
                "so it is read as groups, and whole groups are held out.",
            )
    is_filled = features.notna().to_numpy()
    wanted, shown = (is_filled[rows].mean(axis=0) for rows in (is_blank, ~is_blank))
    late = features.columns[shown - wanted > _NEARLY_ALL]
    # If they share few columns, the blank rows are another kind of thing, and not to be predicted.
    if len(late) < np.sum(np.minimum(wanted, shown) > 0.5):
        for column in late:
            roles[column] = "ignore", f"Not used: {quoted(column)} is blank where the label is."
    return roles


def _group_codes(column: pd.Series) -> Ints | None:
    """Of categories, or of numbers that run from 0 or 1 as codes do. A gap is negative."""
    if column.dtype == "category":
        return column.cat.codes.to_numpy(np.intp)
    if column.dtype != "float64" or not _FEWEST_GROUPS <= column.max() < len(column):
        return None
    codes, values = pd.factorize(column)
    return codes if np.isin(values, np.arange(len(values) + 2)).all() else None


def _has_new_groups(codes: Ints, is_blank: Bools) -> bool:
    """Whether blank rows are far more often alone among the labelled rows than those are."""
    shown, wanted = codes[~is_blank & (codes >= 0)], codes[is_blank & (codes >= 0)]
    sizes = np.bincount(shown, minlength=codes.max() + 1)
    new, alone = np.sum(sizes[wanted] == 0), np.sum(sizes == 1)
    if new < _FEWEST_BLANKS or np.sum(sizes > 1) < _FEWEST_GROUPS or 2 * sizes.max() > len(shown):
        return False
    if new * (len(shown) - alone) <= _ODDS * alone * (len(wanted) - new):
        return False
    from scipy.stats import hypergeom  # slow to import

    return bool(hypergeom.sf(new - 1, len(shown) + len(wanted), new + alone, len(wanted)) < _CHANCE)
