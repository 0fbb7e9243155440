"""What a user hands to `fit` beside X: triplets, pairs and relations, all by row number.

Cross-validation cuts X but not these. With `rows`, the number that each row of X had in the whole
table, they are cut here to match.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metriclab.arrays import Bools, Ints
from metriclab.data.relations import Relation, as_relations
from metriclab.errors import InputError


def given_relations(
    relations: Mapping[str, Any] | None, n_rows: int, rows: ArrayLike | None
) -> dict[str, Relation]:
    if relations is not None and not isinstance(relations, Mapping):
        raise InputError('relations must map names to matrices, such as {"cites": matrix}.')
    sizes = {
        name: r.n_entities if isinstance(r, Relation) else (*np.shape(r), 0)[0]
        for name, r in (relations or {}).items()
    }
    n_entities = max(sizes.values(), default=n_rows)
    if rows is None and n_entities > n_rows:
        raise InputError(
            f"Relation {max(sizes, key=sizes.__getitem__)!r} has {n_entities} entities, but X has "
            f"{n_rows} rows. If X is a part of the table, as in cross-validation, also pass "
            f"rows=np.arange({n_entities}): it is cut with X, and tells which entities these are."
        )
    if rows is None or not sizes:
        return as_relations(relations, n_rows)
    kept = row_numbers(_one_each(rows, n_rows), "rows", n_entities)
    return {name: r.among(kept) for name, r in as_relations(relations, n_entities).items()}


def given_triplets(triplets: ArrayLike, n_rows: int, rows: ArrayLike | None) -> Ints:
    table = _table(triplets)
    if table.shape[1:] != (3,):
        raise InputError(
            f"triplets must be rows of (anchor, near, far), not of shape {table.shape}."
        )
    return _in_this_part(table, "triplets", n_rows, rows)[0]


def given_pairs(
    pairs: ArrayLike, y: ArrayLike | None, n_rows: int, rows: ArrayLike | None
) -> tuple[Ints, Bools]:
    """Rows of (i, j), and whether each pair is alike."""
    table = _table(pairs)
    if table.shape[1:] == (3,):
        table, signs = table[:, :2], table[:, 2]
    elif table.shape[1:] == (2,) and y is not None and np.shape(y) == (len(table),):
        signs = np.asarray(y)
    else:
        raise InputError(
            "pairs must be rows of (i, j, sign), or rows of (i, j) with a sign for each in y; "
            f"they have shape {table.shape}."
        )
    if wrong := [sign for sign in pd.unique(signs).tolist() if sign not in (1, -1)]:
        raise InputError(f"A pair's sign must be +1 (alike) or −1 (unlike), not {wrong[0]!r}.")
    found, kept = _in_this_part(table, "pairs", n_rows, rows)
    return found, signs[kept] == 1


def row_numbers(given: ArrayLike, name: str, n_rows: int | None) -> Ints:
    numbers = np.asarray(given)
    if numbers.dtype.kind not in "iuf" or not np.all(
        np.isfinite(numbers) & (numbers.round() == numbers)
    ):
        raise InputError(f"{name} must hold row numbers, which are whole numbers from 0.")
    if len(wrong := numbers[(numbers < 0) | (numbers >= (n_rows or 2**62))]):
        last = f" to {n_rows - 1}" if n_rows else ""
        raise InputError(f"{name} names row {wrong[0]:.0f}, but rows are numbered from 0{last}.")
    return numbers.astype(np.intp)


def _table(given: ArrayLike) -> np.ndarray:
    try:
        return np.asarray(given)
    except ValueError:
        raise InputError("Every pair or triplet must have the same number of entries.") from None


def _one_each(rows: ArrayLike, n_rows: int) -> np.ndarray:
    if np.size(rows) != n_rows:
        raise InputError(f"X has {n_rows} rows, but rows has {np.size(rows)} numbers.")
    return np.ravel(rows)


def _in_this_part(
    table: np.ndarray, name: str, n_rows: int, rows: ArrayLike | None
) -> tuple[Ints, Bools]:
    """The lines of the table that lie wholly in X, as rows of X, and which lines those are."""
    places = row_numbers(table, name, n_rows if rows is None else None)
    if rows is not None:
        numbers, firsts = np.unique(
            row_numbers(_one_each(rows, n_rows), "rows", None), return_index=True
        )
        found = np.minimum(numbers.searchsorted(places), len(numbers) - 1)
        places = np.where(numbers[found] == places, firsts[found], -1)
    kept = places.min(axis=1) >= 0
    if not kept.any():
        raise InputError(f"There is nothing to learn from: no {name} lie among the rows of X.")
    return places[kept], kept
