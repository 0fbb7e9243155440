"""Which of a table's columns stand alone, and which are reduced together."""

import numpy as np

from metriclab.arrays import Bools, Floats
from metriclab.columns.block import Block
from metriclab.columns.table import Matrix, Table, dense, stored
from metriclab.columns.terms import Categories, Counts, Numbers, Terms, Words, is_free_text

MANY_NUMBERS = 60
MANY_TERMS = 300
N_COMPONENTS = 30
N_TOPICS = 64
SPARSE = 0.15  # the share of cells that are not zero
OTHER_UNIT = 20  # times the usual range


def fit_blocks(table: Table, preset: str) -> list[Block]:
    numeric = table.numeric
    others = table.names.difference(numeric, sort=False).tolist()
    texts = [name for name in others if is_free_text(table.column(name))]
    categories = Categories.fit(table, [name for name in others if name not in texts])
    varied = _where(numeric, _ranges(table.numbers(numeric)) > 0)
    blocks = (_paper_blocks if preset == "paper" else _auto_blocks)(table, varied, categories)
    words = [Words.fit(table, name) for name in texts]
    blocks += [Block.topics(table, part, N_TOPICS) for part in words if part.names]
    return [block for block in blocks if block.names]


def _paper_blocks(table: Table, numeric: list[str], categories: Categories) -> list[Block]:
    terms: list[Terms] = [Numbers.fit(table, numeric, logs=False), categories]
    block = Block.standardised(table, terms, by_range=len(numeric) > MANY_TERMS)
    if len(block.names) > MANY_TERMS:
        return [block.reduced(table, N_COMPONENTS, either_side=True)]
    return [block]


def _auto_blocks(table: Table, numeric: list[str], categories: Categories) -> list[Block]:
    alone, pooled = numeric, []
    if len(numeric) > MANY_NUMBERS:
        odd = _odd_ones(table.numbers(numeric))
        odd &= (share_a_unit := odd.sum() <= MANY_NUMBERS)
        alone, pooled = _where(numeric, odd), [_pool(table, _where(numeric, ~odd), share_a_unit)]
    values = Block.standardised(table, [categories])
    if len(values.names) > MANY_TERMS:
        values = values.reduced(table, N_TOPICS)
    return [Block.standardised(table, [Numbers.fit(table, alone, logs=True)]), *pooled, values]


def _pool(table: Table, columns: list[str], share_a_unit: bool) -> Block:
    if _are_counts(table.numbers(columns)):
        return Block.topics(table, Counts.fit(table, columns), N_TOPICS)
    # Standardising columns of one unit would blow up the quiet ones, such as an image's edge.
    numbers = Numbers.fit(table, columns, logs=not share_a_unit)
    block = Block.standardised(table, [numbers], by_range=share_a_unit)
    return block.reduced(table, N_COMPONENTS if len(columns) <= MANY_TERMS else N_TOPICS)


def _odd_ones(numbers: Matrix) -> Bools:
    """Columns of another kind than most: in a larger unit, or graded among yes-or-no columns,
    or graded and filled among columns that are mostly zero."""
    ranges = _ranges(numbers)
    odd = ranges > OTHER_UNIT * np.median(ranges)
    filled = (numbers != 0).sum(axis=0) / numbers.shape[0]
    if np.median(filled) <= SPARSE / 2:
        is_measure = (filled > 0.9) & ((numbers == 1).sum(axis=0) < (numbers != 0).sum(axis=0))
        return (odd & (filled > SPARSE)) | is_measure | ((numbers < 0).sum(axis=0) > 0)
    numbers = dense(numbers)
    graded = ((numbers > np.nanmin(numbers, axis=0)) & (numbers < np.nanmax(numbers, axis=0))).any(
        0
    )
    return odd | graded if graded.mean() < 0.5 else odd


def _are_counts(numbers: Matrix) -> bool:
    cells = stored(numbers)
    return not (cells < 0).any() and (cells > 0).sum() <= SPARSE * np.prod(numbers.shape)


def _ranges(numbers: Matrix) -> Floats:
    """NaN for a column that holds nothing."""
    if isinstance(numbers, np.ndarray):
        return np.fmax.reduce(numbers, axis=0) - np.fmin.reduce(numbers, axis=0)
    return dense(numbers.nanmax(axis=0)) - dense(numbers.nanmin(axis=0))


def _where(names: list[str], chosen: Bools) -> list[str]:
    return [names[place] for place in np.flatnonzero(chosen)]
